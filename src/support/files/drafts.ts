import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../hash.js";
import { isRunning } from "../process.js";

/** A draft from another machine or an earlier version names no process to look for, so its age decides. */
const SILENT_MS = 60 * 60 * 1000;
const DRAFT = /^(?:([\da-f]{8})-(\d+)\.)?[\da-f-]{8,36}\.incomplete$/;

/** A name of this process's own for a file that will become `target`. It holds the machine and the process id. */
export function draftOf(target: string): string {
  return `${target}.${thisMachine()}-${process.pid}.${randomBytes(4).toString("hex")}.incomplete`;
}

/** The drafts of `target` whose writers were killed, largest first. */
export function abandonedDrafts(target: string): string[] {
  const prefix = `${basename(target)}.`;
  const drafts = readdirSync(dirname(target)).flatMap((name) => {
    const path = join(dirname(target), name);
    const parts = name.startsWith(prefix) && DRAFT.exec(name.slice(prefix.length));
    const stats = parts && statSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    const [, machine, pid] = parts;
    const isGone =
      machine === thisMachine() ? !isRunning(Number(pid)) : Date.now() - stats.mtimeMs > SILENT_MS;
    return isGone ? [{ path, size: stats.size }] : [];
  });
  return drafts.sort((a, b) => b.size - a.size).map(({ path }) => path);
}

export function removeAbandonedDrafts(target: string): void {
  for (const draft of abandonedDrafts(target)) rmSync(draft, { force: true });
}

/** A process id means something only on its own machine, and containers may share a cache. */
function thisMachine(): string {
  return sha256(hostname()).slice(0, 8);
}
