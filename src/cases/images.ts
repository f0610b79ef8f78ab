import { statSync } from "node:fs";
import { z } from "zod";
import type { Image } from "../models/message.js";
import { InputError } from "../support/errors.js";
import { readBytes } from "../support/files/text.js";
import { sha256 } from "../support/hash.js";
import { LIMITS, MEBIBYTE } from "../support/limits.js";
import { listOf } from "./fields.js";

const SIGNATURES = {
  "image/png": /^\x89PNG\r\n.\n.{4}IHDR/s,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/gif": /^GIF8[79]a/,
};
const SIGNATURE_BYTES = 16;

export const imagePaths = listOf(
  z
    .string("should be the path of an image file")
    .min(1, "is empty")
    .refine(
      (path) => !/^(data|https?):/i.test(path),
      "should be a path. Save the image as a file beside the cases",
    ),
).describe("Image files, sent with the user's turn");

/** An image without its bytes, since every result line holds its case. */
export const imageSchema = z.object({
  /** Relative to the folder that swapgate ran in. The path is no part of any hash. */
  path: z.string(),
  media_type: z.string().regex(/^image\/[a-z]+$/),
  sha256: z.string().regex(/^[\da-f]{64}$/),
});

export type CaseImage = z.output<typeof imageSchema>;

/** Tells the format from the file's first bytes, whatever its name says. */
export function describeImage(path: string): CaseImage {
  if (statSync(path).size > LIMITS.imageBytes) {
    throw new InputError(
      `${path} is over the limit of ${LIMITS.imageBytes / MEBIBYTE} MB for an image.`,
      "Scale it down, as your app would.",
    );
  }
  const bytes = readBytes(path);
  const start = bytes.toString("latin1", 0, SIGNATURE_BYTES);
  const [media_type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (media_type) return { path, media_type, sha256: sha256(bytes) };
  throw new InputError(`${path} is not a PNG, JPEG, WebP or GIF image.`, "Convert it to PNG or JPEG.");
}

/** The bytes at `path`, which must be those that the case was loaded with. */
export function imageBytes({ path, sha256: digest }: CaseImage): Buffer {
  const bytes = readBytes(path, LIMITS.imageBytes);
  if (sha256(bytes) === digest) return bytes;
  throw new InputError(`${path} has changed since its case was read.`, "Restore it, or start a new run.");
}

export function loadImage(image: CaseImage): Image {
  return { media_type: image.media_type, base64: imageBytes(image).toString("base64") };
}
