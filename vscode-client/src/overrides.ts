/** What a user can do about an entry of the Activity view. */
import * as vscode from "vscode";

import type { Row } from "./activity";
import type { Activity } from "./protocol";
import type { Server } from "./server";
import { fileItem } from "./settingsFiles";
import { inert } from "./text";
import { command, openSource, shortPath } from "./workbench";

export function registerOverrides(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    command("activity.openRule", ({ entry }: Row) => entry?.rule && openSource(entry.rule)),
    command("activity.allowOnce", ({ entry }: Row) => entry && allowOnce(server, entry)),
    command("activity.alwaysAllow", ({ entry }: Row) => entry && alwaysAllow(server, entry)),
  );
}

async function allowOnce(server: Server, { id }: Activity): Promise<void> {
  await server.request("allowOnce", { id });
  void vscode.window.showInformationMessage("That call will pass once. Ask the agent to try it again.");
}

async function alwaysAllow(server: Server, { id, folder, suggestedRules }: Activity): Promise<void> {
  const { folders } = await server.request("status", {});
  const files = folders.find(({ path }) => path === folder)?.files;
  if (!files) throw new Error("The folder of that call is no longer open.");
  const picked = await vscode.window.showQuickPick(
    files
      .filter(({ scope }) => scope === "workspace" || scope === "user")
      .reverse()
      .map(fileItem),
    { title: `Always allow ${suggestedRules.map(inert).join(", ")}`, placeHolder: "Choose the file to save it in" },
  );
  if (!picked) return;

  const file = picked.file.path;
  const { rules, warnings } = await server.request("alwaysAllow", { id, file, preview: true });
  const question = `Add ${rules.length === 1 ? "this allow rule" : "these allow rules"} to ${shortPath(file)}?`;
  const detail = [rules.map(inert).join("\n"), "Calls that match will run without review.", ...warnings].join("\n\n");
  if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, "Save"))) return;
  await server.request("alwaysAllow", { id, file });
  vscode.window.setStatusBarMessage("$(check) Rule saved", 5000);
}
