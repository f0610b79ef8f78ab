import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../errors.js";
import { isRunning } from "../process.js";
import { type WriteOptions, writing } from "./write.js";

/** Two calls of the library share a process id, so markers cannot keep them apart. */
const claimedHere = new Set<string>();

export function isClaimedHere(path: string): boolean {
  return claimedHere.has(realPathOf(path));
}

/** Resolves links, so that a link and its file share one lock. The file need not exist yet. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : resolve(path);
}

/**
 * Makes this process the only writer of `path`, and returns the release. Each claimant leaves a marker and
 * then looks for others, so two can never both win, and the marker of a killed process blocks nobody.
 */
export function claimFile(path: string, options: WriteOptions = {}): () => void {
  return writing(path, options, () => {
    mkdirSync(dirname(path), { recursive: true });
    return leaveMarker(path);
  });
}

function leaveMarker(path: string): () => void {
  const claim = realPathOf(path);
  const folder = dirname(claim);
  const prefix = `.${basename(claim)}.writer-`;
  const markerOf = (pid: number): string => join(folder, prefix + pid);
  function release(): void {
    claimedHere.delete(claim);
    rmSync(markerOf(process.pid), { force: true });
  }

  if (claimedHere.has(claim)) throw new InputError(`Another call is writing ${path}.`, "Wait for it to end.");
  writeFileSync(markerOf(process.pid), "");
  claimedHere.add(claim);
  const others = readdirSync(folder)
    .filter((name) => name.startsWith(prefix))
    .map((name) => Number(name.slice(prefix.length)))
    .filter((pid) => pid !== process.pid);
  for (const pid of others) {
    if (isRunning(pid)) {
      release();
      throw new InputError(
        `Another swapgate (process ${pid}) is writing ${path}.`,
        `Wait for it to end. If that process is not swapgate, delete ${markerOf(pid)}.`,
      );
    }
    rmSync(markerOf(pid), { force: true });
  }
  return release;
}
