// Builds the .vsix for one platform, with that platform's server inside.
import { chmod, cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const text = { type: "string" };
const { target, server, out } = parseArgs({ options: { target: text, server: text, out: text } }).values;
if (!/^(linux|darwin|win32)-(x64|arm64)$/.test(target) || !server || !out) {
  console.error("usage: npm run package -- --target {linux,darwin,win32}-{x64,arm64} --server BINARY --out FILE.vsix");
  process.exit(2);
}

// npm runs scripts in the package's folder, and says in INIT_CWD where it was called from.
const fromCaller = (file) => path.resolve(process.env.INIT_CWD ?? ".", file);
const source = path.dirname(import.meta.dirname);

// A folder of its own lets several targets build at once, and holds exactly what ships.
const stage = await mkdtemp(path.join(tmpdir(), "automode-vsix-"));
try {
  for (const file of ["package.json", "README.md", "media", "../LICENSE"]) {
    await cp(path.join(source, file), path.join(stage, path.basename(file)), { recursive: true });
  }
  const binary = path.join(stage, "bin", target.startsWith("win32") ? "automode-ls.exe" : "automode-ls");
  await cp(fromCaller(server), binary, { dereference: true });
  await chmod(binary, 0o755);
  await build({
    entryPoints: [path.join(source, "src/extension.ts")],
    outfile: path.join(stage, "dist/extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  await mkdir(path.dirname(fromCaller(out)), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: fromCaller(out),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  await rm(stage, { recursive: true });
}
