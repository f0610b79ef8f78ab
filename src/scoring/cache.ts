import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import cacache from "cacache";
import { messageOf } from "../support/errors.js";
import { sha256OfJson } from "../support/hash.js";
import { cachePath } from "../support/paths.js";
import type { Control } from "../support/progress.js";

/** Raise it when a change to swapgate would give another result for the same request. */
const FORMAT = 2;
/** Results are small enough to live in the index, whose lines are checksummed, at half the file reads. */
const NO_CONTENT = `sha256-${createHash("sha256").digest("base64")}`;

export interface Cache {
  get<T>(request: unknown): Promise<T | undefined>;
  put(request: unknown, result: unknown): Promise<void>;
}

export const NO_CACHE: Cache = { get: async () => undefined, put: async () => {} };

/** `scope` is everything but the request that a result depends on. */
export function openCache(scope: unknown, { onProgress }: Control): Cache {
  const folder = cachePath("scores");
  const prefix = sha256OfJson([FORMAT, scope]);
  const keyOf = (request: unknown): string => sha256OfJson([prefix, request]);
  let writable = true;
  return {
    get: async (request) => (await cacache.get.info(folder, keyOf(request)).catch(() => null))?.metadata,
    put: async (request, metadata) => {
      if (!writable) return;
      await cacache.index.insert(folder, keyOf(request), NO_CONTENT, { metadata }).catch((error: unknown) => {
        if (writable)
          onProgress?.({ type: "warning", text: `Scores are not being cached: ${messageOf(error)}` });
        writable = false;
      });
    },
  };
}

/** Returns the folder that it emptied. */
export async function clearScoreCache(): Promise<string> {
  const folder = cachePath("scores");
  await rm(folder, { recursive: true, force: true });
  return folder;
}
