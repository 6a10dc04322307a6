import * as vscode from "vscode";

import type { Server } from "./server";
import { inert } from "./text";
import { verdict } from "./wording";
import { command, openSource, shortSource, withProgress } from "./workbench";

/** More lines than this would push a dialog's buttons off the screen. */
const shownEffects = 12;

/** "Check a Command": a dry run of a shell command. */
export function registerCheck(server: Server): vscode.Disposable {
  let last = "";
  return command("checkCommand", async () => {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
    if (!folder && folders.length > 1) return;
    const typed = await vscode.window.showInputBox({
      title: "Check a Command",
      prompt: "It is judged as an agent's call would be, and is not run.",
      placeHolder: "git push --force origin main",
      value: last,
    });
    if (!typed?.trim()) return;
    last = typed;
    await check(server, typed, folder?.uri.fsPath);
  });
}

async function check(server: Server, shellCommand: string, cwd: string | undefined): Promise<void> {
  const call = { tool: "run_shell_command", input: { command: shellCommand }, cwd };
  const result = await withProgress("Checking the command", (token) => server.request("check", call, token));
  const { rule, effects } = result;
  const unshown = effects.length - shownEffects;
  const detail = [
    inert(shellCommand),
    result.reason,
    rule && `The rule is at ${shortSource(rule)}.`,
    [...effects.slice(0, shownEffects), ...(unshown > 0 ? [`and ${unshown} more`] : [])]
      .map((effect) => `• ${effect}`)
      .join("\n"),
  ];
  const options = { modal: true, detail: detail.filter(Boolean).join("\n\n") };
  const open = { title: "Open the Rule" };
  const buttons = rule ? [open, { title: "Close", isCloseAffordance: true }] : [];
  const picked = await vscode.window.showInformationMessage(verdict(result), options, ...buttons);
  if (rule && picked === open) await openSource(rule);
}
