/** The extension shows what the server says and passes on what the user chooses. It decides nothing. */
import * as vscode from "vscode";

import { ActivityView } from "./activity";
import { registerAgents } from "./agents";
import { registerCheck } from "./check";
import { Documents } from "./documents";
import { readModel, registerModel } from "./model";
import { registerModePicker } from "./modes";
import { registerOverrides } from "./overrides";
import { registerPolicy } from "./policy";
import { Prompts } from "./prompts";
import type { ApproveParams, ApproveResult } from "./protocol";
import { Server } from "./server";
import { registerSettingsFiles } from "./settingsFiles";
import { registerStatusBar } from "./statusBar";
import { command, openSource, openWalkthrough, showError } from "./workbench";

/** What other extensions get. */
export interface AutoModeApi {
  /** Records what the user typed, which the classifier weighs. */
  userMessage(sessionId: string, text: string): Promise<void>;
  /** Judges a tool call. Run it only on "allow": a rejected promise is a refusal. */
  approve(call: ApproveParams, token?: vscode.CancellationToken): Promise<ApproveResult>;
  /** Reports the user's answer to an "ask", which only `ask: "caller"` returns. */
  resolve(id: string, approved: boolean): Promise<void>;
}

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<AutoModeApi> {
  const documents = new Documents();
  const prompts = new Prompts(documents);
  const server = new Server(context.extensionUri, prompts.ask.bind(prompts), await readModel(context.secrets));
  context.subscriptions.push(
    documents,
    prompts,
    server.log,
    new ActivityView(server),
    registerAgents(server, documents),
    registerCheck(server),
    registerModel(server, context.secrets),
    registerModePicker(server),
    registerOverrides(server),
    registerPolicy(server, documents),
    registerSettingsFiles(server),
    registerStatusBar(server),
    command("openSource", openSource),
    command("restartServer", () => server.start()),
    command("showLog", () => server.log.show()),
    command("openWalkthrough", () => openWalkthrough(`${context.extension.id}#start`)),
    // Taking trust away restarts every extension, so only granting it needs passing on.
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.request("setTrust", { trusted: true }).catch(showError)),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("automode.server") && server.start(),
    ),
  );
  running = server;
  void server.start();

  return {
    userMessage: (sessionId, text) => server.userMessage(sessionId, text),
    approve: (call, token) => server.request("approve", call, token),
    resolve: async (id, approved) => {
      await server.request("resolve", { id, approved });
    },
  };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
