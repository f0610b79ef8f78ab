import { rm } from "node:fs/promises";
import cacache from "cacache";
import { codeOf, messageOf } from "../support/errors.js";
import { sha256OfJson } from "../support/hash.js";
import { cachePath } from "../support/paths.js";
import type { Control } from "../support/progress.js";

/** Raise it when a change to swapgate would give another result for the same request. */
const FORMAT = 1;

export interface Cache {
  get<T>(request: unknown): Promise<T | undefined>;
  put(request: unknown, result: unknown): Promise<void>;
}

export const NO_CACHE: Cache = { get: async () => undefined, put: async () => {} };

/** `scope` is everything but the request that a result depends on. Entries are checksummed and atomic. */
export function openCache(scope: unknown, { onProgress }: Control): Cache {
  const folder = cachePath("scores");
  const prefix = sha256OfJson([FORMAT, scope]);
  const keyOf = (request: unknown): string => sha256OfJson([prefix, request]);
  let writable = true;
  return {
    get: async (request) => {
      try {
        return JSON.parse((await cacache.get(folder, keyOf(request))).data.toString());
      } catch (error) {
        // Content is stored by its hash, so a damaged copy would block the good one from being written.
        if (codeOf(error) !== "ENOENT") await discard(folder, keyOf(request)).catch(() => {});
        return undefined;
      }
    },
    put: async (request, result) => {
      if (!writable) return;
      await cacache.put(folder, keyOf(request), JSON.stringify(result)).catch((error: unknown) => {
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

async function discard(folder: string, key: string): Promise<void> {
  const entry = await cacache.get.info(folder, key);
  if (entry) await cacache.rm.content(folder, entry.integrity);
}
