import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Machine, patience, required, tool } from "./rig/machine.mjs";

test("Neovim, set up as the manual says, answers a prompt, gets diagnostics and switches mode", async (t) => {
  const machine = new Machine();
  t.after(() => machine.close());
  const manual = fs.readFileSync(new URL("../../../docs/editors.md", import.meta.url), "utf8");
  machine.write("init.lua", /```lua\n(.*?)```/s.exec(manual)[1]);
  machine.write(".qwen/settings.json", { ui: { autoModeAcknowledged: true } });
  machine.write("app/.qwen/settings.json", { permissions: { ask: ["Bash(deploy *)"] } });
  fs.symlinkSync(required("AUTOMODE_LS_BINARY"), machine.path("automode-ls"));

  const output = await machine.run(
    tool("nvim/bin/nvim"),
    ["--headless", "-u", machine.path("init.lua"), "-l", path.join(import.meta.dirname, "neovim.lua")],
    { cwd: "app", env: { PATH: `${machine.home}:${machine.env.PATH}`, PATIENCE: String(patience) } },
  );

  const { prompts, diagnostic, ...rest } = JSON.parse(output);
  assert.deepEqual(rest, { asked: "allow", filetype: "jsonc", servers: 1, planned: "deny" });
  assert.equal(prompts.length, 1);
  assert.match(prompts[0].message, /deploy now/);
  assert.deepEqual(prompts[0].titles, ["Reject", "Allow once"]);
  assert.match(diagnostic.message, /"deny"/);
  assert.equal(diagnostic.col, 19);
});
