import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { InputError, SetupError } from "../errors.js";
import { draftOf, removeAbandonedDrafts } from "./drafts.js";

const NO_ROOM = /^(ENOSPC|EDQUOT|EFBIG):/;

export interface WriteOptions {
  /** The remedy where the user chose the place, which makes a failure bad input. */
  otherPlace?: string;
  /** Reads the draft before it takes the file's place, and throws to leave the file as it is. */
  check?: (draft: string) => void;
}

/** For a file that `--out` names. */
export const OUT = { otherPlace: "Name another file with --out." };

/** Replaces the file in one step, so that a crash or a full disk leaves it whole. Links and permissions stay. */
export function replaceFile(path: string, content: string | Buffer, options: WriteOptions = {}): void {
  writing(path, options, () => {
    const earlier = statSync(path, { throwIfNoEntry: false });
    // A pipe or a terminal, such as /dev/stdout, has nothing to lose and cannot be replaced.
    if (earlier && !earlier.isFile()) return writeFileSync(path, content);
    const target = earlier ? realpathSync(path) : path;
    if (earlier) {
      // Renaming needs only the folder's permission, so it would replace a read-only file.
      accessSync(target, constants.W_OK);
      removeAbandonedDrafts(target);
    } else {
      mkdirSync(dirname(target), { recursive: true });
    }
    const draft = draftOf(target);
    try {
      writeFileSync(draft, content, { flush: true, mode: earlier?.mode });
      // The umask has taken bits from the mode above.
      if (earlier) chmodSync(draft, earlier.mode);
      options.check?.(draft);
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

/** Writes the file whole, or not at all. False if it was there already, and then it stays as it is. */
export function createFile(path: string, content: string | Buffer, options: WriteOptions = {}): boolean {
  if (existsSync(path)) return false;
  replaceFile(path, content, options);
  return true;
}

/** For what can be worked out again: a cache that cannot be written only costs the next run some time. */
export function writeCache(path: string, content: string): void {
  try {
    replaceFile(path, content);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
  }
}

/** Runs `write`, and turns a system's error into one that names `path`, the cause and a remedy for that cause. */
export function writing<T>(path: string, { otherPlace }: WriteOptions, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    // The rest of the message names the system call, and the draft in place of the file.
    const [cause] = error.message.split(",");
    const remedy = NO_ROOM.test(error.message) ? "Free some disk space." : otherPlace;
    throw new (otherPlace ? InputError : SetupError)(
      `Cannot write ${path}: ${cause}.`,
      remedy ?? "Check the permissions of the file and its folder, and your disk quota.",
    );
  }
}
