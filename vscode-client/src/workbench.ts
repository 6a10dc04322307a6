/** Small services of the editor that every feature uses. */
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import type { Source } from "./protocol";
import { inert } from "./text";

/** Registers `automode.NAME`. VS Code would show an error's message with its links live, so it is shown here. */
export function command(name: string, run: (...args: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`automode.${name}`, async (...args: never[]) => {
    try {
      await run(...args);
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) showError(error);
    }
  });
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(inert(error instanceof Error ? error.message : String(error)));
}

/** Sets `automode.NAME` for the `when` clauses in package.json. */
export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `automode.${name}`, value);
}

/** Runs slow work behind a Cancel button, which quietly ends the whole command. */
export function withProgress<T>(title: string, work: (token: vscode.CancellationToken) => Promise<T>): Thenable<T> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (_, token) =>
    work(token).finally(() => {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
    }),
  );
}

export async function openSource({ file, line }: Source): Promise<void> {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(start, start) });
}

export async function openWalkthrough(id: string): Promise<void> {
  // VS Code reads extensions' walkthroughs when it first opens one, too late for that request.
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
}

/** Writes a path from the workspace or the home folder, when it lies in one. */
export function shortPath(file: string): string {
  const short = vscode.workspace.asRelativePath(file);
  const home = homedir() + path.sep;
  return inert(short.startsWith(home) ? `~${path.sep}${short.slice(home.length)}` : short);
}

export function shortSource({ file, line }: Source): string {
  return `${shortPath(file)}:${line}`;
}
