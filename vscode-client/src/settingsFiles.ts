import * as vscode from "vscode";

import type { SettingsFile } from "./protocol";
import type { Server } from "./server";
import { inertLabel } from "./text";
import { command, shortPath, showError } from "./workbench";

const scopes: Record<SettingsFile["scope"], { label: string; detail: string }> = {
  workspace: { label: "Workspace", detail: "For this folder, and everyone who shares it" },
  user: { label: "User", detail: "For you, in every folder" },
  system: { label: "System", detail: "For everyone on this machine" },
  "system-defaults": { label: "System defaults", detail: "For everyone on this machine, unless they choose otherwise" },
};

/** Opens the settings files, and treats them as JSON with comments wherever the server finds them. */
export function registerSettingsFiles(server: Server): vscode.Disposable {
  const adopt = (document: vscode.TextDocument): void => {
    if (document.languageId !== "json" && document.languageId !== "plaintext") return;
    const files = server.status?.folders.flatMap((folder) => folder.files) ?? [];
    if (files.some(({ path }) => vscode.Uri.file(path).toString() === document.uri.toString())) {
      vscode.languages.setTextDocumentLanguage(document, "jsonc").then(undefined, showError);
    }
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(adopt),
    server.onDidChange(() => vscode.workspace.textDocuments.forEach(adopt)),
    command("openSettings", () => openSettings(server)),
  );
}

export function fileItem(file: SettingsFile): vscode.QuickPickItem & { file: SettingsFile } {
  const state = file.broken ? " (broken)" : file.exists ? "" : " (new)";
  return { ...scopes[file.scope], description: inertLabel(shortPath(file.path)) + state, file };
}

async function openSettings(server: Server): Promise<void> {
  const { folders } = await server.request("status", {});
  const files = [...new Map(folders.flatMap((folder) => folder.files).map((file) => [file.path, file])).values()];
  // A system file that is missing is an administrator's to create.
  const offered = files.filter(({ scope, exists }) => exists || !scope.startsWith("system"));
  const items = Object.keys(scopes).flatMap((scope) => offered.filter((file) => file.scope === scope).map(fileItem));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Choose the settings to open" });
  if (!picked) return;

  const uri = vscode.Uri.file(picked.file.path);
  if (!picked.file.exists) {
    const edit = new vscode.WorkspaceEdit();
    const text = JSON.stringify({ permissions: { allow: [], ask: [], deny: [] } }, undefined, 2) + "\n";
    edit.createFile(uri, { ignoreIfExists: true, contents: Buffer.from(text) });
    await vscode.workspace.applyEdit(edit);
  }
  await vscode.window.showTextDocument(uri);
}
