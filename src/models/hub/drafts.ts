import { randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../support/hash.js";
import { isRunning } from "../../support/process.js";

/** A draft's writer on another machine, or of an earlier version, cannot be asked after. */
const SILENT_MS = 60 * 60 * 1000;
const DRAFT = /^(?:([\da-f]{8})-(\d+)\.)?[\da-f-]{36}\.incomplete$/;

/** A name of this process's own for a file that will become `target`. It says who writes it. */
export function draftOf(target: string): string {
  return `${target}.${thisMachine()}-${process.pid}.${randomUUID()}.incomplete`;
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

/** Containers that share a cache have process ids of their own. */
function thisMachine(): string {
  return sha256(hostname()).slice(0, 8);
}
