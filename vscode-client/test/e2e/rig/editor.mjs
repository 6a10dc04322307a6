// code-server with the packaged extension installed, and Chromium looking at it.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

import { chromium } from "playwright-core";

import { eventually, patience, required, tool } from "./machine.mjs";

const settings = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "json.schemaDownload.enable": false,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoSurround": "never",
  "git.enabled": false,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  // The window opens in Restricted Mode.
  "security.workspace.trust.startupPrompt": "never",
};

const quiet = ["telemetry", "update-check", "getting-started-override", "proxy"].map((name) => `--disable-${name}`);

export class Editor {
  #machine;
  #socket;

  constructor(machine) {
    this.#machine = machine;
    this.#socket = path.join(machine.root, "driver.sock");
  }

  /** Installs the extension, and opens a .code-workspace file. */
  async launch(workspace, pageOptions) {
    const machine = this.#machine;
    const [data, extensions] = ["data", "extensions"].map((name) => path.join(machine.root, name));
    machine.write(path.join(data, "User/settings.json"), settings);
    fs.cpSync(path.join(import.meta.dirname, "driver"), path.join(extensions, "tests.driver-0.0.0"), {
      recursive: true,
    });

    const node = tool("code-server/bin/node");
    const entry = tool("code-server/share/code-server/out/node/entry.js");
    const args = [entry, "--user-data-dir", data, "--extensions-dir", extensions];
    const env = { EXTENSIONS_GALLERY: "{}", DRIVER_SOCKET: this.#socket };
    await machine.run(node, [...args, "--install-extension", required("AUTOMODE_VSIX")], { env });

    // On a first load, VS Code for the web now and then opens a workspace file with none of its folders.
    for (let triesLeft = 3; ; triesLeft--) {
      const server = machine.start(node, [...args, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...quiet], { env });
      await this.#browse(
        `${await listening(server)}?workspace=${encodeURIComponent(machine.path(workspace))}`,
        pageOptions,
      );
      if ((await eventually(() => this.drive("folders"))).length > 0) return;
      assert.ok(triesLeft > 0, "VS Code did not open the workspace's folders");
      // Killed, so that the first-run notice is not taken as dismissed.
      process.kill(-server.pid, "SIGKILL");
      await once(server, "exit");
      await this.close();
      fs.rmSync(this.#socket, { force: true });
    }
  }

  async #browse(url, pageOptions) {
    const executablePath = process.env.PATH.split(path.delimiter)
      .map((folder) => path.join(folder, "chromium"))
      .find(fs.existsSync);
    assert.ok(executablePath, "chromium is not on PATH");
    this.browser = await chromium.launch({
      executablePath,
      env: this.#machine.env,
      args: ["--disable-gpu", "--disable-quic"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 800 }, ...pageOptions });
    this.page.setDefaultTimeout(patience);
    await this.page.goto(url);
    await this.status("mode").waitFor({ timeout: 2 * patience });
  }

  /** Runs an action of the driver extension. */
  drive(...action) {
    return this.#send(action);
  }

  /** Asks the exported API about a shell command. Aborting `signal` cancels the call. */
  approve(sessionId, command, { signal, ...rest } = {}) {
    const call = { sessionId, tool: "run_shell_command", input: { command }, ...rest };
    return this.#send(["approve", call], signal);
  }

  async #send(action, signal = AbortSignal.timeout(2 * patience)) {
    const sent = request({ socketPath: this.#socket, method: "POST", agent: false, signal }).end(
      JSON.stringify(action),
    );
    const { result, error } = await json((await once(sent, "response"))[0]);
    if (error) throw new Error(error);
    return result;
  }

  /** The process id of the server that this window started. */
  async serverPid() {
    const host = await this.drive("pid");
    const children = fs.readFileSync(`/proc/${host}/task/${host}/children`, "utf8").trim().split(" ");
    const pid = children.find((child) => fs.readFileSync(`/proc/${child}/comm`, "utf8") === "automode-ls\n");
    assert.ok(pid, "no server is running");
    return Number(pid);
  }

  /** Runs one of the extension's commands from the Command Palette. */
  async palette(title) {
    await this.drive("command", "workbench.action.showCommands");
    await this.page.locator(".quick-input-box input").fill(`>Auto Mode: ${title}`);
    await this.pick(`Auto Mode: ${title}`);
  }

  pick(hasText) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText }).first().click();
  }

  /** Answers the input box that has this title. */
  async type(title, text) {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    const input = this.page.locator(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  toast(hasText) {
    return this.page.locator(".notification-toast", { hasText });
  }

  /** Waits for a notice in the list behind the bell, because its toast would fade while a busy machine looks for it. */
  async notice(hasText) {
    await this.drive("command", "notifications.showList");
    const notice = this.page.locator(".notifications-center .notification-list-item", { hasText });
    await notice.waitFor();
    return notice;
  }

  dialog(hasText) {
    return this.page.locator(".monaco-dialog-box", { hasText });
  }

  /** The status bar's "mode", "problem" or "waiting" item. */
  status(item, hasText) {
    return this.page.locator(`[id="automode-ls.automode-ls.${item}"]`, { hasText });
  }

  /** The rows of the "Activity" or "Waiting for You" view. */
  rows(view, hasText) {
    return this.page.getByRole("tree", { name: view }).getByRole("treeitem").filter({ hasText });
  }

  /** Saves a picture, when AUTOMODE_SCREENSHOTS names a folder for them. */
  async screenshot(name) {
    const folder = process.env.AUTOMODE_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name.replace(/\W+/g, "-")}.png`) });
  }

  async close() {
    await this.browser?.close();
  }
}

/** Clicks a button of a toast, a dialog or a row. */
export async function click(within, name) {
  await within.hover();
  await within.getByRole("button", { name, exact: true }).click();
}

function listening(server) {
  server.stderr.resume();
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error("code-server ended")));
    createInterface(server.stdout).on("line", (line) => {
      const address = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
  });
}
