import * as vscode from "vscode";

import type { Documents } from "./documents";
import type { Prompt } from "./protocol";
import { count } from "./text";
import { command, setContext, showError } from "./workbench";

const showAll = "Show all";
/** VS Code shows three toasts in 800 ms, from all extensions together, and hides any more. */
const toastGapMillis = 450;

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
  /** The prompts that are due a toast, and the pause before the next one. */
  private readonly due = new Set<Waiting>();
  private pause: NodeJS.Timeout | undefined;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("automode.waiting", { treeDataProvider: this });
  private readonly counter = vscode.window.createStatusBarItem("waiting", vscode.StatusBarAlignment.Left, -3);
  private readonly commands = [
    command("showPrompts", () => this.showPrompts()),
    command("prompt.showAll", (waiting: Waiting) => this.showAll(waiting)),
    command("prompt.reject", (waiting: Waiting) => this.withdraw(waiting)),
  ];

  constructor(private readonly documents: Documents) {
    this.counter.name = "Auto Mode: Waiting Prompts";
    this.counter.command = "automode.showPrompts";
    this.counter.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(this.view, this.counter, ...this.commands).dispose();
  }

  ask(prompt: Prompt, withdrawn: vscode.CancellationToken): Promise<string | undefined> {
    return new Promise((settle) => {
      const waiting = { prompt, page: `Waiting call ${++this.asked}`, toasts: 0, settle };
      this.waiting.add(waiting);
      withdrawn.onCancellationRequested(() => this.withdraw(waiting));
      this.refresh();
      this.queue([waiting]);
    });
  }

  getChildren(): Waiting[] {
    return [...this.waiting];
  }

  /** A row is too narrow for the whole call, so it cannot allow one. A click opens the call and its toast. */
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

  private queue(prompts: Iterable<Waiting>): void {
    for (const waiting of prompts) this.due.add(waiting);
    const [next] = this.due;
    if (!next || this.pause) return;
    this.due.delete(next);
    this.toast(next).catch(showError);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.queue([]);
    }, toastGapMillis);
  }

  /** Only an error stays on screen until it is answered, and shows under Do Not Disturb. */
  private async toast(waiting: Waiting): Promise<void> {
    const toast = ++waiting.toasts;
    const { message, actions, cut } = waiting.prompt;
    // A fourth button would truncate the others, so it appears only when there is more to see.
    const buttons = cut || actions.length < 3 ? [...actions, showAll] : actions;
    const action = await vscode.window.showErrorMessage(message, ...buttons);
    if (action === undefined && toast !== waiting.toasts) return;
    if (!this.waiting.has(waiting)) {
      if (action) void vscode.window.showInformationMessage("That call is no longer waiting, so nothing was changed.");
    } else if (action === showAll) {
      await this.showAll(waiting);
    } else {
      this.end(waiting, action);
    }
  }

  private async showPrompts(): Promise<void> {
    if (this.waiting.size === 0) {
      void vscode.window.showInformationMessage("No call is waiting for an answer.");
      return;
    }
    this.queue(this.waiting);
    await vscode.commands.executeCommand("automode.waiting.focus");
  }

  private async showAll(waiting: Waiting): Promise<void> {
    if (!this.waiting.has(waiting)) return;
    this.queue([waiting]);
    await this.documents.show(waiting.page, { text: waiting.prompt.call });
  }

  private end(waiting: Waiting, action: string | undefined): void {
    this.waiting.delete(waiting);
    this.due.delete(waiting);
    waiting.settle(action);
    this.refresh();
    this.documents.close(waiting.page).catch(showError);
  }

  /** Rejects a prompt whose toast may still show. No API closes one toast, so all are hidden and the rest return. */
  private withdraw(waiting: Waiting): void {
    if (!this.waiting.has(waiting)) return;
    this.end(waiting, undefined);
    vscode.commands.executeCommand("notifications.hideToasts").then(() => this.queue(this.waiting), showError);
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
