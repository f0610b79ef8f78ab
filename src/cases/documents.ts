import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { getOrInsert } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files/text.js";
import { excerpt } from "../support/text.js";
import { type CaseImage, describeImage } from "./images.js";

export interface Document {
  name: string;
  text: string;
}

/** Reads the files that cases name, each once, and none outside the allowed folders. */
export class DocumentReader {
  readonly #folders: string[];
  readonly #texts = new Map<string, string>();
  readonly #images = new Map<string, CaseImage>();

  constructor(allowedFolders: readonly string[]) {
    this.#folders = allowedFolders.filter(existsSync).map((folder) => realpathSync(folder));
  }

  read(path: string, caseFile: string): Document {
    return { name: basename(resolve(dirname(caseFile), path)), text: this.text(path, caseFile).trimEnd() };
  }

  /** The file's text with its last line break, which an app that reads the file sends too. */
  text(path: string, caseFile: string): string {
    return getOrInsert(this.#texts, this.#locate(path, caseFile), readText);
  }

  image(path: string, caseFile: string): CaseImage {
    const real = this.#locate(path, caseFile);
    return getOrInsert(this.#images, real, () => describeImage(relative(".", real) || "."));
  }

  /** `path` is relative to the case file. Links are followed before judging where it leads. */
  #locate(path: string, caseFile: string): string {
    const named = resolve(dirname(caseFile), path);
    if (!existsSync(named))
      throw new InputError(
        `${excerpt(named, 300)} does not exist.`,
        "Paths start from the case file's folder.",
      );
    const real = realpathSync(named);
    if (this.#folders.some((folder) => contains(folder, real))) return real;
    throw new InputError(
      `${path} is outside the project's folder.`,
      "If you trust this case file, add --allow-documents FOLDER.",
    );
  }
}

export function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return !isAbsolute(route) && route.split(sep)[0] !== "..";
}
