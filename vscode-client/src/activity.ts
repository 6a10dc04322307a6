import * as path from "node:path";
import * as vscode from "vscode";

import { modes } from "./modes";
import type { Activity } from "./protocol";
import type { Server } from "./server";
import { clip, inert } from "./text";
import { verdict } from "./wording";
import { shortSource } from "./workbench";

const keptEntries = 500;
/** A busy agent decides faster than the view can be read. */
const redrawMillis = 100;

/** A session, a decision, or a detail of a decision. */
export interface Row extends vscode.TreeItem {
  children?: () => Row[];
  entry?: Activity;
}

/** The Activity view: recent decisions by session, newest first. */
export class ActivityView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  /** By id, oldest first. */
  private readonly entries = new Map<string, Activity>();
  private redraw: NodeJS.Timeout | undefined;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly registrations: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.registrations = vscode.Disposable.from(
      vscode.window.createTreeView("automode.activity", { treeDataProvider: this }),
      server.onDidDecide((entry) => this.add(entry)),
      server.onDidChange(() => this.serverChanged()),
    );
  }

  dispose(): void {
    clearTimeout(this.redraw);
    this.registrations.dispose();
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] | undefined {
    if (row) return row.children?.();
    const sessions = new Map<string, [Activity, ...Activity[]]>();
    for (const entry of [...this.entries.values()].reverse()) {
      const entries = sessions.get(entry.sessionId);
      if (entries) entries.push(entry);
      else sessions.set(entry.sessionId, [entry]);
    }
    return Array.from(sessions.values(), (entries) => this.sessionRow(entries));
  }

  private serverChanged(): void {
    if (!this.server.status) {
      // The next server cannot act on this one's decisions, so they stay as history alone.
      for (const entry of this.entries.values()) {
        const answer = entry.decision === "ask" ? (entry.answer ?? "withdrawn") : undefined;
        this.add({ ...entry, answer, canAllowOnce: false, suggestedRules: [] });
      }
    }
    this.refresh();
  }

  private add(entry: Activity): void {
    this.entries.set(entry.id, entry);
    const [oldest] = this.entries.keys();
    if (oldest !== undefined && this.entries.size > keptEntries) this.entries.delete(oldest);
    this.refresh();
  }

  private refresh(): void {
    this.redraw ??= setTimeout(() => {
      this.redraw = undefined;
      this.changed.fire();
    }, redrawMillis);
  }

  private sessionRow(entries: [Activity, ...Activity[]]): Row {
    const [{ sessionId, agent, folder, time }] = entries;
    const mode = this.server.status?.sessions.find((session) => session.sessionId === sessionId)?.mode;
    const name = inert(clip(sessionId, 200));
    const facts = [mode && `${modes[mode].name} Mode`, inert(path.basename(folder)), clock(time)];
    return {
      id: `session ${sessionId}`,
      label: agent || name,
      description: facts.filter(Boolean).join(" · "),
      tooltip: `Session ${name}`,
      iconPath: new vscode.ThemeIcon("hubot"),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      children: () => entries.map(entryRow),
    };
  }
}

function entryRow(entry: Activity): Row {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const rule = entry.rule && `${entry.rule.text} in ${shortSource(entry.rule)}`;
  const actions = [rule && "rule", entry.canAllowOnce && "once", entry.suggestedRules.length > 0 && "always"];
  return {
    id: entry.id,
    entry,
    label: entry.summary,
    description: entry.decision === "deny" ? undefined : verdict(entry),
    tooltip: [entry.summary, "", verdict(entry), entry.reason, rule, clock(entry.time)]
      .filter((line) => line !== undefined)
      .join("\n"),
    iconPath: icon(entry),
    contextValue: actions.filter(Boolean).join(" "),
    collapsibleState: entry.decision === "deny" ? Expanded : Collapsed,
    children: () => details(entry),
  };
}

function details(entry: Activity): Row[] {
  const rows: Row[] = [{ label: verdict(entry) }];
  if (entry.rule) {
    const command = { title: "Open the rule", command: "automode.openSource", arguments: [entry.rule] };
    rows.push({ label: entry.rule.text, description: shortSource(entry.rule), command });
  } else if (entry.reason) {
    rows.push({ label: entry.reason });
  }
  return rows;
}

function icon({ decision, answer }: Activity): vscode.ThemeIcon {
  const colored = (id: string, color: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
  if (decision === "allow" || answer === "approved") return colored("pass", "testing.iconPassed");
  if (decision === "deny" || answer === "rejected") return colored("circle-slash", "testing.iconFailed");
  return colored("question", answer ? "disabledForeground" : "list.warningForeground");
}

function clock(time: string): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(vscode.env.language, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}
