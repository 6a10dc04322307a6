import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  CancellationToken,
  CloseAction,
  LanguageClient,
  State,
  type ErrorHandler,
  type Middleware,
} from "vscode-languageclient/node";

import type { Activity, Mode, Model, Modes, Placed, Prompt, Requests, Status } from "./protocol";

/** Puts a prompt to the user, and returns the title of the chosen action, or undefined to reject. */
export type Asker = (prompt: Prompt, withdrawn: vscode.CancellationToken) => Promise<string | undefined>;

/** The automode-ls process. It keeps the user's modes and model from one run of it to the next. */
export class Server {
  readonly log = vscode.window.createOutputChannel("Auto Mode", { log: true });

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly decided = new vscode.EventEmitter<Activity>();
  private readonly suspended = new vscode.EventEmitter<Placed[]>();
  /** Fires when `status` or `starting` changes. */
  readonly onDidChange = this.changed.event;
  readonly onDidDecide = this.decided.event;
  readonly onDidSuspendRules = this.suspended.event;

  /** Undefined unless the server is running. */
  status: Status | undefined;
  starting = true;

  private client: LanguageClient | undefined;
  private launched = Promise.resolve();
  private modes: Modes = { mode: "auto", sessions: [] };
  /** Cancelled when the current process ends, which takes its prompts with it. */
  private lifetime = new vscode.CancellationTokenSource();

  constructor(
    private readonly extension: vscode.Uri,
    private readonly ask: Asker,
    private model: Model | undefined,
  ) {}

  /** How to run automode-ls. It never starts in the workspace, where Windows would look for the program first. */
  get program(): { command: string; options: { cwd: string } } {
    const chosen = vscode.workspace.getConfiguration("automode").get("server.path", "").trim();
    const name = process.platform === "win32" ? "automode-ls.exe" : "automode-ls";
    return {
      command: chosen.replace(/^~(?=[/\\])/, homedir) || vscode.Uri.joinPath(this.extension, "bin", name).fsPath,
      options: { cwd: this.extension.fsPath },
    };
  }

  /** Starts the server, ending any earlier one first. A failure shows in `status`. */
  start(): Promise<void> {
    this.launched = this.launched.then(async () => {
      await this.endClient();
      this.client = this.newClient();
      await this.client.start().catch(() => undefined); // The client reports why.
    });
    return this.launched;
  }

  async stop(): Promise<void> {
    await this.launched;
    await this.endClient();
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
    token: vscode.CancellationToken = CancellationToken.None, // An undefined one would be sent as a second parameter.
  ): Promise<Requests[Method][1]> {
    return (await this.connection()).sendRequest(`automode/${method}`, params, token);
  }

  async userMessage(sessionId: string, text: string): Promise<void> {
    await (await this.connection()).sendNotification("automode/userMessage", { sessionId, text });
  }

  async setMode(mode: Mode): Promise<void> {
    await this.request("setMode", { mode });
    this.modes = { mode, sessions: [] };
  }

  async setModel(model: Model | undefined): Promise<void> {
    this.model = model;
    await this.request("setModel", { model: model ?? null });
  }

  private async connection(): Promise<LanguageClient> {
    await this.launched;
    if (this.client?.state !== State.Running && this.client?.state !== State.Starting) {
      throw new Error('The Auto Mode server is not running. Run "Auto Mode: Restart the Server".');
    }
    return this.client;
  }

  private async endClient(): Promise<void> {
    // A client that never started refuses to stop, and one whose server hangs kills it.
    await this.client?.dispose().catch(() => undefined);
  }

  private newClient(): LanguageClient {
    const errorHandler: ErrorHandler = {
      error: (...args) => standard.error(...args),
      closed: async () => {
        const result = await standard.closed();
        return { ...result, handled: result.action === CloseAction.Restart };
      },
    };
    const client = new LanguageClient(
      "automode",
      "Auto Mode",
      { ...this.program, args: ["serve"] },
      {
        documentSelector: [{ scheme: "file", language: "jsonc" }],
        diagnosticCollectionName: "automode",
        outputChannel: this.log,
        initializationOptions: () => ({
          trusted: vscode.workspace.isTrusted,
          mode: this.modes.mode,
          sessionModes: Object.fromEntries(this.modes.sessions.map(({ sessionId, mode }) => [sessionId, mode])),
          model: this.model,
        }),
        middleware: { executeCommand },
        errorHandler,
      },
    );
    const standard: ErrorHandler = client.createDefaultErrorHandler();
    client.registerFeature({
      fillClientCapabilities(capabilities) {
        capabilities.experimental = {
          automode: { prompt: true, suspendedRules: true, statusChanged: true, decided: true },
        };
      },
      getState: () => ({ kind: "static" }),
      initialize: () => undefined,
      clear: () => undefined,
    });
    client.onDidChangeState(({ newState }) => this.enter(newState));
    client.onNotification("automode/statusChanged", (status: Status) => {
      this.status = status;
      this.starting = false;
      this.modes = { mode: status.mode, sessions: status.sessions };
      this.changed.fire();
    });
    client.onNotification("automode/decided", (entry: Activity) => this.decided.fire(entry));
    client.onNotification("automode/suspendedRules", ({ rules }: { rules: Placed[] }) => this.suspended.fire(rules));
    client.onRequest("automode/prompt", (prompt: Prompt, token: vscode.CancellationToken) =>
      this.prompt(prompt, token),
    );
    return client;
  }

  private enter(state: State): void {
    if (state === State.Running) return;
    this.lifetime.cancel();
    this.lifetime = new vscode.CancellationTokenSource();
    this.status = undefined;
    this.starting = state === State.Starting;
    this.changed.fire();
  }

  private async prompt(prompt: Prompt, cancelled: vscode.CancellationToken): Promise<{ title: string } | null> {
    if (cancelled.isCancellationRequested) return null;
    const withdrawal = new vscode.CancellationTokenSource();
    const listeners = [cancelled, this.lifetime.token].map((token) =>
      token.onCancellationRequested(() => withdrawal.cancel()),
    );
    try {
      const title = await this.ask(prompt, withdrawal.token);
      return title === undefined ? null : { title };
    } finally {
      vscode.Disposable.from(withdrawal, ...listeners).dispose();
    }
  }
}

/** The server's own commands, where VS Code has a better way: YOLO needs confirming, and trust is the editor's. */
const executeCommand: Middleware["executeCommand"] = (name, args, next): unknown => {
  if (name === "automode.setMode") return vscode.commands.executeCommand("automode.pickMode", args[0]);
  if (name === "automode.trust") return vscode.commands.executeCommand("workbench.trust.manage");
  return next(name, args);
};
