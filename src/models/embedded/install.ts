import { createRequire } from "node:module";
import { z } from "zod";
import { InputError, SetupError } from "../../support/errors.js";
import { asCount } from "../../support/quantities.js";

/** package.json pins this version, and child/logprobs.ts depends on its internals. */
export const ENGINE_VERSION = "3.21.1";
export const INSTALL_REMEDY = `Add it with "npm install node-llama-cpp@${ENGINE_VERSION}" (and -g, if swapgate is installed globally), or name a model on a server.`;

/** Finds the optional package without importing it, which takes a second. */
export function requireEngine(): void {
  try {
    createRequire(import.meta.url).resolve("node-llama-cpp");
  } catch {
    throw new SetupError("The embedded engine, node-llama-cpp, is not installed.", INSTALL_REMEDY);
  }
}

export function threadCount(option: number | undefined): number | undefined {
  const given = option ?? (process.env.SWAPGATE_THREADS || undefined);
  const threads = asCount(z.int().positive()).optional().safeParse(given);
  if (threads.success) return threads.data;
  throw new InputError(
    `${option === undefined ? "SWAPGATE_THREADS" : "The thread count"} must be a whole number above 0.`,
    "Leave it out to use every physical core.",
  );
}
