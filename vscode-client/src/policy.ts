import * as path from "node:path";
import * as vscode from "vscode";

import type { Documents, Page } from "./documents";
import type { Placed, Policy, Source } from "./protocol";
import type { Server } from "./server";
import { clip, commandLink, count, inert } from "./text";
import { command, shortPath, shortSource, showError } from "./workbench";

const title = "Merged policy";
/** VS Code cuts a notification at 1,000 characters, counting its links' targets. */
const noticeRoom = 950;
/** Sources line up in this column, unless an entry is longer. */
const sourceColumn = 44;

/** The page of the merged policy, and the notice of the rules in it that are suspended. */
export function registerPolicy(server: Server, documents: Documents): vscode.Disposable {
  const read = async (): Promise<Page> => page((await server.request("policy", {})).folders);
  const refresh = (): void => {
    if (server.status && documents.isOpen(title)) read().then((fresh) => documents.update(title, fresh), showError);
  };
  return vscode.Disposable.from(
    command("showPolicy", async () => documents.show(title, await read())),
    server.onDidChange(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    server.onDidSuspendRules(noticeSuspended),
  );
}

async function noticeSuspended(rules: Placed[]): Promise<void> {
  let text = `Auto Mode suspends ${count(rules.length, "allow rule")} that would let any code run unreviewed:`;
  for (const [index, { text: rule, file, line }] of rules.entries()) {
    const link = commandLink(`line ${line}`, "automode.openSource", { file, line });
    const next = `${index > 0 ? "," : ""} ${clip(rule, 80)} in ${shortPath(file)} at ${link}`;
    if (text.length + next.length > noticeRoom) {
      text += ` and ${rules.length - index} more`;
      break;
    }
    text += next;
  }
  if (await vscode.window.showWarningMessage(`${text}.`, "Show Policy")) {
    await vscode.commands.executeCommand("automode.showPolicy");
  }
}

/** A line of the page, which may end in a link to a source. */
interface Line {
  text: string;
  source?: Source;
}

function page(folders: Policy[]): Page {
  const links: vscode.DocumentLink[] = [];
  const lines = folders.flatMap(folderLines).map(({ text, source }, row) => {
    if (!source) return text;
    const lead = `${text}  `.padEnd(sourceColumn);
    const line = lead + (source.line > 0 ? shortSource(source) : shortPath(source.file));
    const target = vscode.Uri.file(source.file).with({ fragment: `L${Math.max(source.line, 1)}` });
    links.push(new vscode.DocumentLink(new vscode.Range(row, lead.length, row, line.length), target));
    return line;
  });
  return { text: lines.join("\n"), links };
}

function folderLines(policy: Policy): Line[] {
  const { hints, model } = policy;
  const name = policy.path ? `Policy of ${inert(path.basename(policy.path))}` : "Policy";
  const from = (value: string, origin: string): Line => ({
    text: `${inert(value)}  `.padEnd(sourceColumn - 2) + inert(origin),
  });
  const entries = (placed: Placed[]): Line[] => placed.map((entry) => ({ text: entry.text, source: entry }));
  const files = policy.files
    .filter((file) => file.exists)
    .map(({ scope, broken, path: file }) => ({
      text: broken ? `${scope} (broken)` : scope,
      source: { file, line: 0 },
    }));
  const endpoint = model.problem
    ? [{ text: inert(model.problem) }]
    : [
        from(model.name, model.nameFrom),
        from(model.baseUrl, model.baseUrlFrom),
        from(model.keyFrom ? "key" : "no key", model.keyFrom),
      ];
  return [
    { text: name },
    { text: "=".repeat(name.length) },
    ...(policy.trusted
      ? []
      : [{ text: "Not trusted: the folder's own settings apply only where they tighten the guard." }]),
    { text: "" },
    ...section("Deny rules", entries(policy.deny)),
    ...section("Ask rules", entries(policy.ask)),
    ...section("Allow rules", entries(policy.allow)),
    ...section("Allow rules suspended in Auto Mode, as too broad", entries(policy.suspended)),
    ...section("The model always blocks (hardDeny)", entries(hints.hardDeny)),
    ...section("The model blocks unless you asked for it (softDeny)", entries(hints.softDeny)),
    ...section("The model allows (allow)", entries(hints.allow)),
    ...section("The model is told (environment)", entries(policy.environment)),
    ...section("Shell commands", policy.classifyAllShell ? [{ text: "All are reviewed (classifyAllShell)" }] : []),
    ...section(
      "Other folders of the workspace",
      policy.includeDirectories.map((folder) => ({ text: inert(folder) })),
    ),
    ...section("Model", endpoint),
    ...section("Files", files.length > 0 ? files : [{ text: "None yet" }]),
  ];
}

function section(heading: string, lines: Line[]): Line[] {
  if (lines.length === 0) return [];
  return [{ text: heading }, ...lines.map((line) => ({ ...line, text: `  ${line.text}` })), { text: "" }];
}
