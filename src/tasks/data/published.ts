import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import type { Row, Source, Split, Task } from "../task.js";
import { readRows } from "./rows.js";

/** A public data set: on the hub at a fixed commit, or as a copy under `--data`. */
interface Publication {
  repo: string;
  commit: string;
  /** Its folder under `--data`. */
  folder: string;
  locate(split: Split, subject: string | null): Location;
  /** For an original file that is not JSON Lines. */
  readOriginal?(path: string): Row[];
}

interface Location {
  hub: string;
  /** Names that a copy may have, best first. `*` stands for any part of the file's name. */
  local: string[];
}

export function published(publication: Publication): Task["open"] {
  return async (dataFolder, control) =>
    dataFolder === undefined ? fromHub(publication, control) : fromFolder(publication, dataFolder);
}

async function fromHub({ repo, commit, locate }: Publication, control: Control): Promise<Source> {
  const { openSnapshot } = await import("../../models/hub/snapshot.js");
  const snapshot = await openSnapshot({ type: "dataset", name: repo, revision: commit }, control);
  return {
    origin: `hf:${repo}`,
    revision: commit,
    rows: async (split, subject) => readRows(await snapshot.download(locate(split, subject).hub)),
  };
}

function fromFolder({ folder, locate, readOriginal }: Publication, root: string): Source {
  if (!isFolder(root)) throw new InputError(`${root} is not a folder.`, "Check the path given to --data.");

  async function rows(split: Split, subject: string | null): Promise<Row[]> {
    const { hub, local } = locate(split, subject);
    const names = [...local, ...local.map((name) => name.replace(/\.\w+$/, ".parquet")), hub];
    const [path] = [join(root, folder), root].flatMap((base) => names.flatMap((name) => find(base, name)));
    if (path) return readOriginal && !/\.(parquet|jsonl)$/.test(path) ? readOriginal(path) : readRows(path);
    throw new InputError(
      `${root} has no ${join(folder, local[0] ?? hub)}, nor ${join(folder, hub)}.`,
      `Add one of them, ${split === "examples" ? "use --shots 0, " : ""}or leave out --data to download it.`,
    );
  }

  return { origin: root, revision: null, rows };
}

function find(base: string, name: string): string[] {
  const [start = "", end] = name.split("*");
  if (end === undefined) return existsSync(join(base, name)) ? [join(base, name)] : [];
  const files = isFolder(base) ? readdirSync(base).sort() : [];
  return files.filter((file) => file.startsWith(start) && file.endsWith(end)).map((file) => join(base, file));
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
