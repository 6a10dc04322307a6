import assert from "node:assert/strict";
import { test } from "node:test";

import { clip, commandLink, duration, inert, inertLabel } from "../../src/text.ts";

test("inert text has no link, line break or hidden character", () => {
  assert.equal(inert("[x](command:quit)"), "[x] (command:quit)");
  assert.equal(inert("a\nb\u202ec\u001b\u2028\u{e0041}"), String.raw`a\u{a}b\u{202e}c\u{1b}\u{2028}\u{e0041}`);
  assert.equal(inert("échec 失敗 🙂"), "échec 失敗 🙂");
});

test("inert text comes back unchanged", () => {
  const once = inert("[x]](](y)\n\\");
  assert.equal(inert(once), once);
});

test("a label keeps a command substitution from becoming an icon", () => {
  const label = inertLabel("echo $(trash) $$(x)");
  assert.doesNotMatch(label, /\$\(/);
  assert.equal(label.replaceAll("\u200b", ""), "echo $(trash) $$(x)");
});

test("no path can end a link early", () => {
  const source = { file: "/a (b)/c) [d](command:quit", line: 3 };
  const [, query] = /^\[line 3\]\(command:open\?([^)\s]+)\)$/.exec(commandLink("line 3", "open", source));
  assert.deepEqual(JSON.parse(decodeURIComponent(query)), [source]);
});

test("clipping keeps characters whole and shows the cut", () => {
  assert.equal(clip("🙂🙂🙂", 3), "🙂🙂🙂");
  assert.equal(clip("🙂🙂🙂🙂", 3), "🙂🙂…");
});

test("durations pick a unit", () => {
  const micros = [12, 340, 9960, 412_000, 999_700, 3_250_000];
  assert.deepEqual(micros.map(duration), ["0.1 ms", "0.3 ms", "10 ms", "412 ms", "1.0 s", "3.3 s"]);
});
