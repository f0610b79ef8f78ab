import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, InputError } from "../support/errors.js";

/**
 * Makes this process the only writer of `path`, and returns the release. Each claimant leaves a marker and
 * then looks for others, so two can never both win, and the marker of a killed process blocks nobody.
 */
export function claimFile(path: string): () => void {
  const folder = dirname(path);
  const prefix = `.${basename(path)}.writer-`;
  const markerOf = (pid: number): string => join(folder, prefix + pid);
  const release = (): void => rmSync(markerOf(process.pid), { force: true });

  writeFileSync(markerOf(process.pid), "");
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

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
