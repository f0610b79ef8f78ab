import { Option } from "commander";
import { isEmbedded, type Target } from "../models/connect.js";
import { serveOllama } from "../models/ollama/serve.js";
import { terminal } from "./terminal.js";

export interface StartOption {
  start?: boolean;
}

export function startOption(): Option {
  return new Option("--start", "if nothing is listening, run ollama serve until this command ends");
}

/** Under `--start`, keeps a server running for these models during `work`. Only what it started is stopped. */
export async function withServers<T>(
  targets: readonly Target[],
  options: StartOption,
  work: () => Promise<T>,
): Promise<T> {
  const [target, ...others] = targets;
  if (!options.start || !target) return work();
  const mayBeOllama = !isEmbedded(target) && (target.backend ?? "ollama") === "ollama";
  const stop = mayBeOllama ? await serveOllama(target.host, terminal.control) : null;
  try {
    return await withServers(others, options, work);
  } finally {
    await stop?.();
  }
}
