import { execFile } from "node:child_process";
import * as vscode from "vscode";

import type { Documents } from "./documents";
import type { Server } from "./server";
import { command, setContext } from "./workbench";

const agents = [
  { id: "qwen", label: "Qwen Code" },
  { id: "claude", label: "Claude Code" },
  { id: "codex", label: "Codex" },
  { id: "gemini", label: "Gemini CLI", description: "calls can be blocked, but not approved" },
  { id: "copilot", label: "GitHub Copilot", description: "agent mode in VS Code" },
];

/** "Connect an Agent" and its opposite, which run the server's subcommands of those names. */
export function registerAgents(server: Server, documents: Documents): vscode.Disposable {
  const change = async (verb: "Connect" | "Disconnect"): Promise<void> => {
    const subcommand = verb.toLowerCase();
    const agent = await vscode.window.showQuickPick(agents, { placeHolder: `Choose the agent to ${subcommand}` });
    if (!agent) return;

    const title = `${verb} ${agent.label}`;
    const diff = await run(server, subcommand, agent.id, "--dry-run");
    // Unlike a dialog, a quick pick lets the user scroll through the change. It covers the page's first lines.
    await documents.show(title, { text: `${title}\n\n\n\n${diff}` }, "diff");
    const apply = "Apply the change shown";
    const picked = await vscode.window.showQuickPick([apply, "Cancel"], { title, ignoreFocusOut: true });
    await documents.close(title);
    if (picked !== apply) return;

    const detail = await run(server, subcommand, agent.id, "--yes");
    if (verb === "Connect") setContext("agentConnected", true);
    await vscode.window.showInformationMessage(title, { modal: true, detail });
  };
  return vscode.Disposable.from(
    command("connectAgent", () => change("Connect")),
    command("disconnectAgent", () => change("Disconnect")),
  );
}

function run({ program }: Server, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program.command, args, program.options, (error, stdout, stderr) => {
      if (error) reject(new Error((stderr || error.message).trim().replaceAll("\n", " ")));
      else resolve(stdout.trim());
    });
  });
}
