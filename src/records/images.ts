import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Case } from "../cases/case.js";
import { type CaseImage, imageBytes } from "../cases/images.js";
import { imagesOf } from "../cases/turns.js";
import { replaceFile } from "../support/files/write.js";
import { RUNS_FOLDER } from "./writer.js";

const IMAGES_FOLDER = "record-images";

/** Where the copy of an image lies that a record names by its digest. Records in one folder share it. */
function storedImagePath(recordPath: string, { sha256, media_type }: CaseImage): string {
  return join(dirname(recordPath), IMAGES_FOLDER, `${sha256}.${media_type.replace("image/", "")}`);
}

/** Beside the record; in runs/, where a promoted record came from; or where the case had it. */
export function placesOfImage(recordPath: string, image: CaseImage): string[] {
  return [
    storedImagePath(recordPath, image),
    storedImagePath(join(RUNS_FOLDER, basename(recordPath)), image),
    image.path,
  ];
}

/** The bytes that the model saw, from the first of these files that still has them. */
export function findImage(image: CaseImage, places: readonly string[]): Buffer | null {
  for (const path of places) {
    try {
      if (statSync(path, { throwIfNoEntry: false })?.isFile()) return imageBytes({ ...image, path });
    } catch {
      // Changed or unreadable, so the next place is tried.
    }
  }
  return null;
}

/** Copies the cases' images, each once, so that what a model saw outlasts a change to the file. */
export function storeImages(recordPath: string, cases: readonly Case[]): void {
  for (const image of cases.flatMap(imagesOf)) {
    const path = storedImagePath(recordPath, image);
    if (!existsSync(path)) replaceFile(path, imageBytes(image));
  }
}
