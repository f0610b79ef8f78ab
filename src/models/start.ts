import type { Control } from "../support/progress.js";
import { isEmbedded, type Target } from "./connect.js";
import { serveOllama } from "./ollama/serve.js";

/** Starts a server for this model if nothing listens and swapgate knows how. Returns the way to stop it. */
export async function startServer(target: Target, control: Control): Promise<(() => Promise<void>) | null> {
  const mayBeOllama = !isEmbedded(target) && (target.backend ?? "ollama") === "ollama";
  return mayBeOllama ? serveOllama(target.host, control) : null;
}
