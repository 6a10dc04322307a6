import * as vscode from "vscode";

import type { Mode } from "./protocol";
import type { Server } from "./server";
import { count } from "./text";
import { command } from "./workbench";

/** The modes, strictest first. */
export const modes: Record<Mode, { name: string; icon: string; meaning: string }> = {
  plan: { name: "Plan", icon: "eye", meaning: "Agents may only read." },
  default: { name: "Default", icon: "lock", meaning: "Reads run. Edits and commands ask you." },
  "auto-edit": { name: "Auto-Edit", icon: "edit", meaning: "Reads and edits in the workspace run. Commands ask you." },
  auto: { name: "Auto", icon: "shield", meaning: "What is plainly safe runs. A model allows or blocks the rest." },
  yolo: { name: "YOLO", icon: "flame", meaning: "Everything runs unreviewed, unless a deny or ask rule matches." },
};

export function registerModePicker(server: Server): vscode.Disposable {
  return command("pickMode", async (named?: Mode) => {
    const mode = named ?? (await pick(server));
    if (mode && (mode !== "yolo" || (await confirmYolo()))) await server.setMode(mode);
  });
}

async function pick(server: Server): Promise<Mode | undefined> {
  const status = await server.request("status", {});
  const items = (Object.keys(modes) as Mode[]).map((mode) => {
    const { name, icon, meaning } = modes[mode];
    const sessions = status.sessions.filter((session) => session.mode === mode).length;
    const description = mode === status.mode ? "current" : sessions > 0 ? count(sessions, "session") : "";
    return { mode, label: `$(${icon}) ${name}`, description, detail: meaning };
  });
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: "Choose the mode for every agent in this window",
  });
  return picked?.mode;
}

async function confirmYolo(): Promise<boolean> {
  const confirm = "Switch to YOLO";
  const detail =
    "Agents will run any command and change any file without review. Only your deny and ask rules will apply.";
  // Enter picks the first button.
  const picked = await vscode.window.showWarningMessage(
    `${confirm}?`,
    { modal: true, detail },
    "Keep the Mode",
    confirm,
  );
  return picked === confirm;
}
