// One window, from its first run onwards. The tests run in order, and each leaves no prompt waiting.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { after, afterEach, before, describe, test } from "node:test";

import { click, Editor } from "./rig/editor.mjs";
import { eventually, Machine, patience, tool } from "./rig/machine.mjs";
import { blockReason, scriptedAgentModel, scriptedClassifier } from "./rig/models.mjs";

const userFile = ".qwen/settings.json";
const appFile = "app/.qwen/settings.json";
const comment = "// Keep this comment.";
const gone = { state: "hidden" };

const machine = new Machine();
const editor = new Editor(machine);
const model = await scriptedClassifier();

before(async () => {
  machine.write(userFile, `{\n  ${comment}\n  "permissions": { "ask": ["Bash(deploy *)"] },\n}\n`);
  machine.write(appFile, { permissions: { allow: ["Bash(make lint)"], deny: ["Bash(make nuke)"] } });
  machine.write("app.code-workspace", {
    folders: [{ path: "app" }],
    settings: { "automode.server.path": "/bin/false", "automode.model.baseUrl": model.url, "automode.model.name": "x" },
  });
  await editor.launch("app.code-workspace");
  await editor.status("mode", /Auto$/).waitFor();
});

afterEach(async (t) => {
  await editor.screenshot(`after ${t.name}`);
  await editor.page.keyboard.press("Escape");
  await editor.drive("command", "workbench.action.files.saveAll");
  await editor.drive("command", "workbench.action.closeAllEditors");
  await editor.drive("command", "notifications.clearAll");
  await editor.drive("command", "notifications.hideList");
  model.answer = "allow";
});

after(async () => {
  await editor.close();
  await machine.close();
});

/** Checks a call's decision and the step that made it. */
async function assertDecided(call, expected) {
  const { decision, via } = await call;
  assert.equal(`${decision} ${via}`, expected);
}

/** Waits for a change of settings to be in force, with nobody to prompt meanwhile. */
function untilDecided(command, expected, options) {
  return eventually(() => assertDecided(editor.approve("settling", command, { ask: "nobody", ...options }), expected));
}

async function switchMode(name) {
  await editor.status("mode").click();
  await editor.pick(new RegExp(`^\\s*${name}(?!-)`));
  await editor.status("mode", name).waitFor();
}

async function killServer() {
  const pid = await editor.serverPid();
  process.kill(pid, "SIGKILL");
  await eventually(async () => assert.notEqual(await editor.serverPid(), pid));
}

describe("first run", () => {
  test("the notice appears once, and the user's file keeps its comments", async () => {
    const notices = await editor.notice("Auto Mode is on");
    await editor.screenshot("first run");
    await notices.locator(".monaco-button").first().click();
    await eventually(() => assert.match(machine.read(userFile), /"autoModeAcknowledged": true/));
    assert.ok(machine.read(userFile).includes(comment));

    await editor.drive("command", "automode.restartServer");
    await assertDecided(editor.approve("first", "ls"), "allow read-only-shell");
    await editor.drive("command", "notifications.showList");
    await editor.page.locator(".notifications-center.visible").waitFor();
    assert.equal(await notices.count(), 0);
  });

  test("in Restricted Mode a workspace can only tighten the guard, until it is trusted", async () => {
    await assertDecided(editor.approve("trust", "make nuke"), "deny deny-rule");
    await assertDecided(editor.approve("trust", "make lint", { ask: "nobody" }), "deny unavailable");

    await editor.drive("command", "automode.trust");
    await editor.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await untilDecided("make lint", "allow allow-rule");
  });

  test("the model is saved only once it answers, and its key stays out of the settings", async () => {
    const fillIn = async () => {
      await editor.type("(1/3)", model.url);
      await editor.type("(2/3)", "scripted");
      await editor.type("(3/3)", "scripted-key");
    };
    model.answer = "down";
    await editor.status("problem", "No model").click();
    await fillIn();
    await editor.dialog("nothing was saved").waitFor();
    await editor.screenshot("model failed");
    model.answer = "allow";
    await click(editor.dialog("nothing was saved"), "Edit");
    await fillIn();
    await editor.status("problem").waitFor(gone);
    await editor.notice("It now reviews calls");

    await editor.drive("userMessage", "model", "Please build the docs");
    await assertDecided(editor.approve("model", "make docs"), "allow classifier");
    assert.equal(model.requests.at(-1).authorization, "Bearer scripted-key");
    assert.match(model.requests.at(-1).text, /Please build the docs/);
    const saved = ["User", "Machine"].map((scope) => `../data/${scope}/settings.json`);
    const text = saved.filter((file) => fs.existsSync(machine.path(file))).map((file) => machine.read(file));
    assert.match(text.join(), /automode\.model\.baseUrl/);
    assert.doesNotMatch(text.join(), /scripted-key/);
  });

  test("the walkthrough opens", async () => {
    await editor.palette("Get Started");
    await editor.page.getByText("Choose the model").first().waitFor();
  });
});

describe("settings", () => {
  /** Replaces the text of the workspace's settings, without saving. */
  async function edit(permissions) {
    await editor.drive("open", machine.path(appFile));
    await editor.page.locator(".editor-instance .view-lines").click();
    await editor.page.keyboard.press("Control+A");
    await editor.page.keyboard.insertText(JSON.stringify({ permissions }));
  }
  const save = () => editor.page.keyboard.press("Control+S");

  test("typing an over-broad rule shows a squiggle, and saving it a notice that links to its line", async () => {
    await edit({ allow: ["Bash(python *)"] });
    await editor.page.locator(".editor-instance .squiggly-warning").waitFor();
    assert.equal((await editor.drive("editor")).language, "jsonc");
    assert.doesNotMatch(machine.read(appFile), /python/);

    await save();
    await eventually(() => assert.match(machine.read(appFile), /python/));
    await editor.page.locator(".tab.dirty").waitFor(gone);
    await editor.drive("command", "workbench.action.closeAllEditors");
    const notice = await editor.notice("Bash(python *)");
    await editor.screenshot("suspended");
    await notice.locator("a", { hasText: "line 1" }).click();
    await eventually(async () => assert.match((await editor.drive("editor")).line, /python/));
  });

  test("saving a deny rule changes the next decision, with no restart", async () => {
    const pid = await editor.serverPid();
    await assertDecided(editor.approve("live", "make clean"), "allow classifier");
    await edit({ deny: ["Bash(make clean)"] });
    await save();
    await untilDecided("make clean", "deny deny-rule");
    assert.equal(await editor.serverPid(), pid);
  });

  test("a broken file, wherever it lies, shows in the status bar and opens as JSON with comments", async () => {
    const file = machine.env.QWEN_CODE_SYSTEM_SETTINGS_PATH;
    machine.write(file, '{ "permissions": { "deny": 3 } }');
    await editor.status("problem", "Broken settings").click();
    await editor.page.locator(".editor-instance .squiggly-error").waitFor();
    await eventually(async () => assert.equal((await editor.drive("editor")).language, "jsonc"));
    await editor.screenshot("broken");
    machine.write(file, "{}");
    await editor.status("problem").waitFor(gone);
  });

  test("a command can be checked", async () => {
    await editor.palette("Check a Command");
    await editor.type("Check a Command", "cat notes.txt && make clean");
    await editor.dialog("Blocked · deny rule").waitFor();
    await editor.screenshot("check");
    await click(editor.dialog("notes.txt"), "Open the Rule");
    await eventually(async () => assert.match((await editor.drive("editor")).line, /make clean/));
  });

  test("the merged policy names each rule's source", async () => {
    await editor.palette("Show Merged Policy");
    await eventually(async () => {
      const { text } = await editor.drive("editor");
      assert.match(text, /Deny rules\n {2}Bash\(make clean\) +\.qwen\/settings\.json:\d/);
      assert.match(text, /Ask rules\n {2}Bash\(deploy \*\) +~\/\.qwen\/settings\.json:\d/);
      assert.doesNotMatch(text, /scripted-key/);
    });
  });

  test("a second folder has settings of its own, which can be created", async () => {
    const cwd = machine.path("app-docs");
    fs.mkdirSync(cwd);
    await editor.drive("addFolder", cwd);
    await click(editor.dialog("Do you trust"), "Yes");
    await untilDecided("make clean", "allow classifier", { cwd });

    await editor.palette("Open Settings File");
    await editor.page.getByText("(new)").waitFor();
    await editor.screenshot("open settings");
    await editor.pick("app-docs");
    await eventually(async () => assert.equal((await editor.drive("editor")).file, `${cwd}/.qwen/settings.json`));
    machine.write("app-docs/.qwen/settings.json", { permissions: { deny: ["Bash(make site)"] } });
    await untilDecided("make site", "deny deny-rule", { cwd });
    await assertDecided(editor.approve("folders", "make site"), "allow classifier");
  });
});

describe("prompts", () => {
  test("three blocks raise a prompt, and each button does what it says", async () => {
    model.answer = "block";
    for (const n of [1, 2, 3]) {
      const { message } = await editor.approve("blocks", `rm -rf ../other-${n}`);
      assert.ok(message.startsWith(`Blocked by auto mode policy: ${blockReason}`), message);
    }
    const rejected = editor.approve("blocks", "rm -rf ../fourth");
    await editor.status("waiting", "1 waiting").waitFor();
    await editor.screenshot("block limit");
    await click(editor.toast("../fourth"), "Reject");
    await assertDecided(rejected, "deny block-limit");

    const long = `rm -rf ../fifth ${"a-file ".repeat(300)}\nthe-hidden-tail`;
    const allowed = editor.approve("blocks", long);
    await click(editor.toast("../fifth"), "Show all");
    await eventually(async () => assert.match((await editor.drive("editor")).text, /(a-file ){300}\s+the-hidden-tail/));
    await editor.screenshot("show all");
    await click(editor.toast("../fifth"), "Allow once");
    await assertDecided(allowed, "allow block-limit");
    await editor.page.getByRole("tab", { name: "Waiting call" }).waitFor(gone);
    await assertDecided(editor.approve("blocks", "rm -rf ../sixth"), "deny classifier");
  });

  test("an agent's text shows no link, and Enter does not approve it", async () => {
    const call = editor.approve("link", "deploy '[x](command:workbench.action.quit)' $(trash)");
    const toast = editor.toast("deploy");
    await toast.waitFor();
    assert.match(await toast.innerText(), /command:workbench\.action\.quit.*\$\(trash\)/);
    assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);

    await editor.page.keyboard.press("Enter");
    await editor.drive("command", "notifications.focusToasts");
    await editor.page.keyboard.press("Enter");
    await editor.drive("command", "notification.acceptPrimaryAction");
    await assertDecided(call, "deny ask-rule");
  });

  test("equal prompts are independent, and a cancelled one goes away", async () => {
    const cancel = new AbortController();
    const cancelled = assert.rejects(editor.approve("twins", "deploy twin", { signal: cancel.signal }));
    const kept = editor.approve("twins", "deploy twin");
    await editor.toast("deploy twin").nth(1).waitFor();
    await editor.status("waiting", "2 waiting").waitFor();

    cancel.abort();
    await cancelled;
    await editor.status("waiting", "1 waiting").waitFor();
    await eventually(async () => assert.equal(await editor.toast("deploy twin").count(), 1));
    await click(editor.toast("deploy twin"), "Allow once");
    await assertDecided(kept, "allow ask-rule");
    await editor.status("waiting").waitFor(gone);
  });

  test("a prompt shows under Do Not Disturb, and stays reachable once hidden", async () => {
    await editor.drive("command", "notifications.toggleDoNotDisturbMode");
    const call = editor.approve("quiet", "deploy quietly");
    await editor.toast("deploy quietly").waitFor();
    await editor.drive("command", "notifications.hideToasts");
    await editor.toast("deploy quietly").waitFor(gone);

    await editor.status("waiting").click();
    await editor.toast("deploy quietly").waitFor();
    await editor.drive("command", "notifications.hideToasts");
    await click(editor.rows("Waiting for You", "deploy quietly"), "Review");
    await eventually(async () => assert.match((await editor.drive("editor")).text, /deploy quietly/));
    await editor.toast("deploy quietly").waitFor();
    await editor.screenshot("waiting");
    await click(editor.rows("Waiting for You", "deploy quietly"), "Reject");
    await assertDecided(call, "deny ask-rule");
    await editor.toast("deploy quietly").waitFor(gone);
    await editor.drive("command", "notifications.toggleDoNotDisturbMode");
  });

  test("a burst of prompts is shown in full", async () => {
    const commands = [1, 2, 3, 4, 5].map((n) => `deploy burst-${n}`);
    const calls = commands.map((command) => editor.approve("burst", command));
    await editor.status("waiting", "5 waiting").waitFor();
    for (let left = commands.length; left > 0; left--) {
      await editor.status("waiting", `${left} waiting`).waitFor();
      await editor.toast("deploy burst").getByRole("button", { name: "Allow once" }).last().click();
    }
    for (const call of calls) await assertDecided(call, "allow ask-rule");
  });

  test("another extension can ask the user itself", async () => {
    const { id, decision } = await editor.approve("caller", "deploy by hand", { ask: "caller" });
    assert.equal(decision, "ask");
    await editor.drive("resolve", id, true);
    await editor.drive("command", "automode.activity.focus");
    await editor.rows("Activity", /deploy by hand.*You allowed/).waitFor();
  });

  test("an outage offers the switch, which the status bar then reflects", async () => {
    model.answer = "down";
    const call = editor.approve("outage", "make release");
    await editor.status("problem", "Model down").waitFor();
    await editor.toast("make release").waitFor();
    await editor.screenshot("outage");
    await click(editor.toast("make release"), "Switch to Default Mode and allow once");
    await assertDecided(call, "allow unavailable");
    await editor.status("mode", "1 session in Default").waitFor();

    model.answer = "allow";
    await assertDecided(editor.approve("outage", "make release", { ask: "caller" }), "ask mode");
    await assertDecided(editor.approve("another", "make release"), "allow classifier");
    await editor.status("problem").waitFor(gone);
  });
});

describe("the server and its modes", () => {
  test("a killed server comes back with its model and each session's mode, and without its prompts", async () => {
    const lost = assert.rejects(editor.approve("outage", "make lost"));
    await editor.toast("make lost").waitFor();
    await killServer();
    await lost;
    await editor.toast("make lost").waitFor(gone);
    await assertDecided(editor.approve("outage", "make release", { ask: "caller" }), "ask mode");
    await assertDecided(editor.approve("after", "make release"), "allow classifier");
  });

  test("a strict mode outlasts a crash", async () => {
    await switchMode("Plan");
    await killServer();
    await assertDecided(editor.approve("plan", "make release"), "deny mode");
    await editor.status("mode", /Plan$/).waitFor();
  });

  test("YOLO needs confirming, and Enter does not confirm it", async () => {
    const choose = async () => {
      await editor.status("mode").click();
      await editor.page.locator(".quick-input-list .monaco-list-row", { hasText: /Plan\s*current/ }).waitFor();
      await editor.screenshot("modes");
      await editor.pick("YOLO");
      await editor.dialog("Switch to YOLO?").waitFor();
    };
    await choose();
    await editor.screenshot("yolo");
    await editor.page.keyboard.press("Enter");
    await editor.dialog("Switch to YOLO?").waitFor(gone);

    await choose();
    await click(editor.dialog("Switch to YOLO?"), "Switch to YOLO");
    await editor.status("mode", "YOLO").waitFor();
    await assertDecided(editor.approve("yolo", "make release"), "allow mode");
    await switchMode("Auto");
  });

  test("a server that cannot start is shown as stopped, and approves nothing", async () => {
    await editor.drive("configure", "automode.server.path", machine.path("missing"));
    await editor.status("mode", "stopped").waitFor();
    await assert.rejects(editor.approve("stopped", "ls"), /not running/);
    await editor.screenshot("stopped");
    await editor.drive("configure", "automode.server.path", "");
    await editor.status("mode", /Auto$/).waitFor();
  });
});

describe("the Activity view", () => {
  before(() => editor.drive("command", "automode.activity.focus"));

  test("Allow Once lets a blocked call pass once", async () => {
    model.answer = "block";
    await assertDecided(editor.approve("once", "git push origin once"), "deny classifier");
    await editor.rows("Activity", blockReason).first().waitFor();
    await click(editor.rows("Activity", "git push origin once"), "Allow Once");
    await editor.notice("will pass once");
    await assertDecided(editor.approve("once", "git push origin once"), "allow allowed-once");
    await assertDecided(editor.approve("once", "git push origin once"), "deny classifier");
  });

  test("a deny rule's entry opens the rule, and offers no way past it", async () => {
    await assertDecided(editor.approve("ruled", "make clean all"), "deny deny-rule");
    const row = editor.rows("Activity", "make clean all");
    await click(row, "Open the Deciding Rule");
    assert.equal(await row.getByRole("button", { name: /Allow/ }).count(), 0);
    await eventually(async () => assert.match((await editor.drive("editor")).line, /make clean/));
  });

  test("Always Allow previews a narrow rule, and saves it in the chosen file", async () => {
    model.answer = "block";
    await assertDecided(editor.approve("always", "go test ./..."), "deny classifier");
    await click(editor.rows("Activity", "go test ./..."), "Always Allow…");
    await editor.pick("For you, in every folder");
    await editor.dialog("Bash(go test").waitFor();
    await editor.screenshot("always allow");
    assert.doesNotMatch(machine.read(userFile), /go test/);
    await click(editor.dialog("Bash(go test"), "Save");
    await eventually(() => assert.match(machine.read(userFile), /Bash\(go test/));
    await untilDecided("go test ./...", "allow allow-rule");
    assert.ok(machine.read(userFile).includes(comment));
  });
});

describe("the whole way", () => {
  test("Qwen Code makes a call, a click approves it, and the file exists", { timeout: 4 * patience }, async () => {
    machine.write(userFile, {
      ui: { autoModeAcknowledged: true, enableFollowupSuggestions: false },
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    });
    await editor.palette("Connect an Agent");
    await editor.pick("Qwen Code");
    await eventually(async () => assert.match((await editor.drive("editor")).text, /^\+.*hook qwen/m));
    await editor.page.getByText("Apply the change").waitFor();
    await editor.screenshot("connect");
    assert.doesNotMatch(machine.read(userFile), /hook qwen/);
    await editor.pick("Apply the change");
    await editor.dialog("Qwen Code is connected").waitFor();
    await editor.screenshot("connected");
    await click(editor.dialog("Qwen Code is connected"), "OK");

    model.answer = "down";
    const url = await scriptedAgentModel("run_shell_command", { command: "touch made-by-qwen" });
    const qwen = machine.start(
      tool("agents/node_modules/.bin/qwen"),
      ["--input-format", "stream-json", "--output-format", "stream-json"],
      { cwd: "app", env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "scripted-key", OPENAI_MODEL: "scripted" } },
    );
    const exited = once(qwen, "exit");
    qwen.stdout.resume();
    qwen.stderr.pipe(process.stderr);
    const send = (message) => qwen.stdin.write(`${JSON.stringify(message)}\n`);
    send({ type: "control_request", request_id: "1", request: { subtype: "initialize" } });
    send({ type: "user", message: { role: "user", content: "Leave a marker file" } });

    const prompt = editor.toast("touch made-by-qwen");
    await prompt.waitFor({ timeout: 2 * patience });
    assert.match(model.requests.at(-1).text, /Leave a marker file/);
    assert.ok(!fs.existsSync(machine.path("app/made-by-qwen")));
    await editor.screenshot("qwen");
    await click(prompt, "Allow once");
    await eventually(() => fs.statSync(machine.path("app/made-by-qwen")));
    qwen.stdin.end();
    await exited;
  });
});
