import * as vscode from "vscode";

import type { Documents } from "./documents";
import type { Prompt } from "./protocol";
import { count } from "./text";
import { command, setContext, showError } from "./workbench";

const allowOnce = "Allow once";
const showAll = "Show all";

interface Waiting {
  prompt: Prompt;
  /** The title of the page that holds the whole call. */
  page: string;
  /** How many toasts it has had. A new one replaces the last, whose dismissal is then not the user's. */
  toasts: number;
  settle: (action: string | undefined) => void;
}

/**
 * The prompts that wait for an answer, each as a toast, a row of the Waiting view and a count in the status bar.
 * None of these takes the keyboard, so a key meant for something else never answers.
 */
export class Prompts implements vscode.TreeDataProvider<Waiting>, vscode.Disposable {
  private readonly waiting = new Set<Waiting>();
  private asked = 0;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("automode.waiting", { treeDataProvider: this });
  private readonly counter = vscode.window.createStatusBarItem("waiting", vscode.StatusBarAlignment.Left, -3);
  private readonly commands = [
    command("showPrompts", () => this.showPrompts()),
    command("prompt.showAll", (waiting: Waiting) => this.showAll(waiting)),
    command("prompt.allow", (waiting: Waiting) => this.endElsewhere(waiting, allowOnce)),
    command("prompt.reject", (waiting: Waiting) => this.endElsewhere(waiting, undefined)),
  ];

  constructor(private readonly documents: Documents) {
    this.counter.name = "Auto Mode: Waiting Prompts";
    this.counter.command = "automode.showPrompts";
    this.counter.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.counter, ...this.commands).dispose();
  }

  ask(prompt: Prompt, withdrawn: vscode.CancellationToken): Promise<string | undefined> {
    return new Promise((settle) => {
      const waiting = { prompt, page: `Waiting call ${++this.asked}`, toasts: 0, settle };
      this.waiting.add(waiting);
      withdrawn.onCancellationRequested(() => this.endElsewhere(waiting, undefined));
      this.refresh();
      this.toast(waiting).catch(showError);
    });
  }

  getChildren(): Waiting[] {
    return [...this.waiting];
  }

  getTreeItem(waiting: Waiting): vscode.TreeItem {
    const { id, summary, agent, reason } = waiting.prompt;
    return {
      id,
      label: summary,
      description: agent,
      tooltip: `${summary}\n\n${reason}`,
      iconPath: new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground")),
      command: { command: "automode.prompt.showAll", title: showAll, arguments: [waiting] },
    };
  }

  /** Only an error stays on screen until it is answered, and shows under Do Not Disturb. */
  private async toast(waiting: Waiting): Promise<void> {
    const toast = ++waiting.toasts;
    const action = await vscode.window.showErrorMessage(waiting.prompt.message, ...waiting.prompt.actions, showAll);
    if (action === undefined && toast !== waiting.toasts) return;
    if (!this.waiting.has(waiting)) {
      if (action) void vscode.window.showInformationMessage("That call is no longer waiting, so nothing was changed.");
    } else if (action === showAll) {
      await this.showAll(waiting);
    } else {
      this.end(waiting, action);
    }
  }

  private toastAll(): void {
    for (const waiting of this.waiting) this.toast(waiting).catch(showError);
  }

  private async showPrompts(): Promise<void> {
    if (this.waiting.size === 0) {
      void vscode.window.showInformationMessage("No call is waiting for an answer.");
      return;
    }
    this.toastAll();
    await vscode.commands.executeCommand("automode.waiting.focus");
  }

  private async showAll(waiting: Waiting): Promise<void> {
    if (!this.waiting.has(waiting)) return;
    this.toast(waiting).catch(showError);
    await this.documents.show(waiting.page, { text: waiting.prompt.call });
  }

  private end(waiting: Waiting, action: string | undefined): void {
    this.waiting.delete(waiting);
    waiting.settle(action);
    this.refresh();
    this.documents.close(waiting.page).catch(showError);
  }

  /** Ends a prompt whose toast may still show. No API closes one toast, so all are hidden and the rest shown again. */
  private endElsewhere(waiting: Waiting, action: string | undefined): void {
    if (!this.waiting.has(waiting)) return;
    this.end(waiting, action);
    vscode.commands.executeCommand("notifications.hideToasts").then(() => this.toastAll(), showError);
  }

  private refresh(): void {
    const { size } = this.waiting;
    const tooltip = `${count(size, "call")} waiting for your answer`;
    setContext("waiting", size > 0);
    this.changed.fire();
    this.view.badge = { value: size, tooltip };
    this.counter.text = `$(bell-dot) ${size} waiting`;
    this.counter.tooltip = tooltip;
    if (size > 0) this.counter.show();
    else this.counter.hide();
  }
}
