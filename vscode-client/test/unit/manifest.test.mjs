import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (file) => readFileSync(new URL(file, import.meta.url), "utf8");
const { contributes } = JSON.parse(read("../../package.json"));

test("no workspace can change a setting", () => {
  for (const [name, { scope }] of Object.entries(contributes.configuration.properties)) {
    assert.equal(scope, "machine", name);
  }
});

test("the manual names every setting and every command of the palette", () => {
  const manual = read("../../../docs/editors.md");
  const hidden = contributes.menus.commandPalette.map(({ command }) => command);
  const titles = contributes.commands.filter(({ command }) => !hidden.includes(command)).map(({ title }) => title);
  for (const name of [...Object.keys(contributes.configuration.properties), ...titles]) {
    assert.ok(manual.includes(name), `docs/editors.md does not mention ${name}`);
  }
});
