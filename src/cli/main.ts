#!/usr/bin/env node
import { VERSION } from "../support/version.js";

const args = process.argv.slice(2);

// Answered before anything else is imported, so that it costs little more than starting Node.
if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) {
  process.stdout.write(`${VERSION}\n`);
} else {
  // Node 22 and later can keep compiled modules between runs.
  const { enableCompileCache }: { Module: unknown; enableCompileCache?: () => void } = await import(
    "node:module"
  );
  enableCompileCache?.();
  // The build joins program.js and all that it imports into a few files, which load in half the time.
  const bundled = new URL("../bundle/program.js", import.meta.url);
  const { runProgram }: typeof import("./program.js") = await import(bundled.href);
  await runProgram(args);
}
