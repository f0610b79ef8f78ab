import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, renameSync, rmSync, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { codeOf, SetupError, SwapgateError } from "../../support/errors.js";
import { abandonedDrafts, draftOf } from "../../support/files/drafts.js";
import type { Control } from "../../support/progress.js";
import { askHub, causeOf, type Repo } from "./client.js";

export interface HubFile {
  path: string;
  size: number;
  /** SHA-256 for a large file, and the Git object id for a small one. */
  oid: string;
}

interface Transfer {
  repo: Repo;
  file: HubFile;
  url: string;
}

/** Downloads to `target`, which appears only once it is whole and verified. Continues where it was cut. */
export async function downloadBlob(transfer: Transfer, target: string, control: Control): Promise<void> {
  const { repo, file } = transfer;
  const parked = `${target}.incomplete`;
  // Each process works under a name of its own, so two that fetch the same file cannot mix their bytes.
  const partial = draftOf(target);
  try {
    const [kept = parked, ...others] = abandonedDrafts(target);
    renameIfPresent(parked, partial);
    if (sizeOf(kept) > sizeOf(partial)) renameIfPresent(kept, partial);
    for (const draft of [kept, ...others]) if (draft !== parked) rmSync(draft, { force: true });
    await receive(transfer, partial, control);
    if ((await hashOf(partial, file, control)) !== file.oid) {
      rmSync(partial);
      throw new SetupError(
        `${file.path} of ${repo.name} does not match its checksum, and was discarded.`,
        "Try again; if it repeats, check HF_ENDPOINT and any proxy.",
      );
    }
    renameSync(partial, target);
  } catch (error) {
    renameIfPresent(partial, parked);
    control.signal?.throwIfAborted();
    if (error instanceof SwapgateError) throw error;
    throw new SetupError(
      `The download of ${file.path} from ${repo.name} stopped: ${causeOf(error)}.`,
      "Check the network and the free space under HF_HOME, then run again to continue it.",
    );
  }
}

async function receive({ repo, file, url }: Transfer, partial: string, control: Control): Promise<void> {
  const { onProgress } = control;
  const held = sizeOf(partial);
  if (held > 0 && held >= file.size) return;
  const response = await askHub(repo, url, { headers: held > 0 ? { range: `bytes=${held}-` } : {} }, control);
  let done = response.status === 206 ? held : 0;
  const output = createWriteStream(partial, { flags: done > 0 ? "a" : "w" });
  await pipeline(async function* () {
    for await (const bytes of response.body ?? []) {
      done += bytes.length;
      yield bytes;
      if (done > file.size) return;
      onProgress?.({ type: "advance", label: file.path, done, total: file.size, unit: "bytes" });
    }
  }, output);
}

async function hashOf(path: string, file: HubFile, { signal }: Control): Promise<string> {
  const hash =
    file.oid.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
  await pipeline(createReadStream(path), hash, { signal });
  return hash.digest("hex");
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function renameIfPresent(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}
