import { capabilitiesOf } from "../models/capabilities.js";
import type { Job, LikelihoodSource } from "../models/likelihood/source.js";
import type { Model } from "../models/model.js";
import type { Header, RecordedSettings } from "../records/header.js";
import type { Cache } from "./cache.js";

/** The context that bounds what is scored, which is not always the one asked for. Null if the server hides it. */
export async function contextInForce(
  model: Model,
  source: LikelihoodSource | undefined,
  cache: Cache,
  job: Job,
): Promise<number | null> {
  const served = async (): Promise<number | null> => (await model.load(job.settings, job)).context;
  if (!capabilitiesOf(model).setsContext) {
    const size = await served();
    // Only a source that can count tokens cuts an input before the server does.
    if (!source?.window) return size;
    return size === null ? source.window(job) : Math.min(size, job.settings.context);
  }
  // Cached, so that a rerun loads no model for it.
  const question = { context: source?.name ?? null };
  const known = await cache.get<{ size: number | null }>(question);
  if (known) return known.size;
  const size = await (source?.window?.(job) ?? served());
  await cache.put(question, { size });
  return size;
}

/** A record without a spec holds the context that was asked for, not the one in force, and a resumed run keeps that. */
export function asBegun(settings: RecordedSettings, resumed: Header | undefined): RecordedSettings {
  return resumed && !resumed.spec ? { ...settings, context: resumed.settings.context } : settings;
}
