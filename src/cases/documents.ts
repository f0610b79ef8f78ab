import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files/text.js";

export interface Document {
  name: string;
  text: string;
}

/** Reads the files that cases name, each once, and none outside the allowed folders. */
export class DocumentReader {
  readonly #folders: string[];
  readonly #texts = new Map<string, string>();

  constructor(allowedFolders: readonly string[]) {
    this.#folders = allowedFolders.filter(existsSync).map((folder) => realpathSync(folder));
  }

  /** `path` is relative to the case file. Links are followed before judging where it leads. */
  read(path: string, caseFile: string): Document {
    const named = resolve(dirname(caseFile), path);
    if (!existsSync(named))
      throw new InputError(`${named} does not exist.`, "Paths start from the case file's folder.");
    const real = realpathSync(named);
    if (!this.#folders.some((folder) => contains(folder, real))) {
      throw new InputError(
        `${path} is outside the project's folder.`,
        "If you trust this case file, add --allow-documents FOLDER.",
      );
    }
    const text = this.#texts.get(real) ?? readText(real).trimEnd();
    this.#texts.set(real, text);
    return { name: basename(named), text };
  }
}

function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return !isAbsolute(route) && route.split(sep)[0] !== "..";
}
