// A scratch home, and the programs that run in it with nothing of the caller's environment.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

/** How long anything may take, on a machine that is busy with other work. */
export const patience = 90_000;

export function required(name) {
  assert.ok(process.env[name], `${name} is not set; run "make e2e-editors"`);
  return path.resolve(process.env[name]);
}

export const tool = (...parts) => path.join(required("AUTOMODE_TOOLS"), ...parts);

/** Repeats a check until it stops throwing, for a state that announces itself with no event. */
export async function eventually(check) {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(100);
  }
}

export class Machine {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "automode-")));
  home = path.join(this.root, "home");
  env = {
    HOME: this.home,
    TMPDIR: path.join(this.root, "tmp"),
    PATH: [path.dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    LANG: "C.UTF-8",
    QWEN_CODE_SYSTEM_SETTINGS_PATH: path.join(this.root, "system/policy.json"),
  };
  #children = new Set();

  constructor() {
    const outside = Object.values(networkInterfaces())
      .flat()
      .filter(({ internal }) => !internal);
    assert.deepEqual(outside, [], "real editors and agents run only under .ci/isolated");
    fs.mkdirSync(this.home);
    fs.mkdirSync(this.env.TMPDIR);
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => this.close().finally(() => process.exit(1)));
  }

  path(file) {
    return path.resolve(this.home, file);
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), typeof content === "string" ? content : JSON.stringify(content, undefined, 2));
  }

  /** Starts a program in a process group of its own, which `close` ends. */
  start(program, args, { cwd = ".", env } = {}) {
    const child = spawn(program, args, { cwd: this.path(cwd), env: { ...this.env, ...env }, detached: true });
    this.#children.add(child);
    child.on("exit", () => this.#children.delete(child));
    return child;
  }

  async run(program, args, { input, ...options } = {}) {
    const child = this.start(program, args, options);
    child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    assert.equal(status, 0, `${program} failed:\n${stdout}${stderr}`);
    return stdout;
  }

  async close() {
    for (const child of this.#children) {
      process.kill(-child.pid, "SIGKILL");
      await once(child, "exit");
    }
    fs.rmSync(this.root, { recursive: true, maxRetries: 10 });
  }
}
