import * as vscode from "vscode";

import { modes } from "./modes";
import type { Status } from "./protocol";
import type { Server } from "./server";
import { count } from "./text";
import { setContext, shortPath } from "./workbench";

interface Look {
  text: string;
  /** Always a plain string, which VS Code shows as it is. */
  tooltip: string;
  command: string | vscode.Command;
  background?: "warning" | "error";
}

/** Shows the mode, and beside it the worst problem, which a click helps to fix. */
export function registerStatusBar(server: Server): vscode.Disposable {
  const mode = vscode.window.createStatusBarItem("mode", vscode.StatusBarAlignment.Left, -1);
  const problem = vscode.window.createStatusBarItem("problem", vscode.StatusBarAlignment.Left, -2);
  mode.name = "Auto Mode";
  problem.name = "Auto Mode: Problems";
  const refresh = (): void => {
    const { status } = server;
    draw(mode, status ? modeLook(status) : server.starting ? starting : stopped);
    draw(problem, status && problemLook(status));
    setContext("modelReady", status?.model.state === "ready");
  };
  refresh();
  return vscode.Disposable.from(mode, problem, server.onDidChange(refresh));
}

const starting: Look = {
  text: "$(loading~spin) Auto Mode",
  tooltip: "Starting the server",
  command: "automode.showLog",
};

const stopped: Look = {
  text: "$(error) Auto Mode stopped",
  tooltip: "The server is not running, so the mode chosen here does not reach your agents. Click to start it.",
  command: "automode.restartServer",
  background: "error",
};

function modeLook(status: Status): Look {
  const { name, icon, meaning } = modes[status.mode];
  const others = Object.entries(modes).flatMap(([mode, other]) => {
    const sessions = status.sessions.filter((session) => session.mode === mode).length;
    return sessions > 0 ? [`${count(sessions, "session")} in ${other.name}`] : [];
  });
  const held = status.trusted ? "" : "\nThis workspace is not trusted, so its own settings can only tighten the guard.";
  return {
    text: [`$(${icon}) ${name}`, ...others].join(" · "),
    tooltip: `${name} Mode: ${meaning}${held}\nClick to switch.`,
    command: "automode.pickMode",
    background: status.mode === "yolo" ? "error" : undefined,
  };
}

function problemLook({ brokenFiles, model, journalProblem, mode, sessions }: Status): Look | undefined {
  const warning = (text: string, tooltip: string, command: Look["command"]): Look => {
    return { text: `$(warning) ${text}`, tooltip, command, background: "warning" };
  };
  const [broken] = brokenFiles;
  if (broken !== undefined) {
    const open = { title: "Open", command: "automode.openSource", arguments: [{ file: broken, line: 1 }] };
    const files = brokenFiles.map(shortPath).join(", ");
    return warning("Broken settings", `Changes to ${files} are not in force. Click to open.`, open);
  }
  if (model.state !== "ready" && (mode === "auto" || sessions.some((session) => session.mode === "auto"))) {
    const cause = `Calls that need review will ask you.\nCause: ${model.problem ?? "unknown"}`;
    return model.state === "unset"
      ? warning("No model", `${cause}\nClick to set one up.`, "automode.setUpModel")
      : warning("Model down", `${cause}\nClick to test it.`, "automode.testModel");
  }
  return journalProblem ? warning("Not logging", journalProblem, "automode.showLog") : undefined;
}

function draw(item: vscode.StatusBarItem, look: Look | undefined): void {
  if (!look) {
    item.hide();
    return;
  }
  item.text = look.text;
  item.tooltip = look.tooltip;
  item.command = look.command;
  item.backgroundColor = look.background && new vscode.ThemeColor(`statusBarItem.${look.background}Background`);
  item.show();
}
