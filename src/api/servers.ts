import { type Target, withModel } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { startServer } from "../models/start.js";
import type { Control } from "../support/progress.js";

export interface ServerControl extends Control {
  /** If nothing is listening, runs `ollama serve` until the work ends. */
  start?: boolean;
}

/** Under `start`, keeps a server running for these models during `work`. Only what it started is stopped. */
export async function withServers<T>(
  targets: readonly Target[],
  control: ServerControl,
  work: () => Promise<T>,
): Promise<T> {
  const [target, ...others] = targets;
  if (!control.start || !target) return work();
  const stop = await startServer(target, control);
  try {
    return await withServers(others, control, work);
  } finally {
    await stop?.();
  }
}

export function withServedModel<T>(
  target: Target,
  control: ServerControl,
  work: (model: Model) => Promise<T>,
): Promise<T> {
  return withServers([target], control, () => withModel(target, control, work));
}
