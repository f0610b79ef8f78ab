import type { IncomingMessage } from "node:http";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { LIMITS, MEBIBYTE } from "../../support/limits.js";

/** Two bodies, escaped as JSON, must stay within what `import` reads as one record. */
const BODY_BYTES = LIMITS.fileBytes / 2 - 8 * MEBIBYTE;

const DECOMPRESSORS = new Map([
  ["gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);

/** Keeps a copy of a body while it passes. The result gives its text so far, or null if that cannot be had. */
export function copyBody(message: IncomingMessage): () => string | null {
  const pieces: Buffer[] = [];
  let size = 0;
  message.on("data", (piece: Buffer) => {
    size += piece.length;
    if (size <= BODY_BYTES) pieces.push(piece);
    else pieces.length = 0;
  });
  return () => {
    if (size > BODY_BYTES) return null;
    const bytes = Buffer.concat(pieces);
    const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
    if (encoding === "identity") return bytes.toString();
    try {
      return DECOMPRESSORS.get(encoding)?.(bytes, { maxOutputLength: BODY_BYTES }).toString() ?? null;
    } catch {
      return null;
    }
  };
}
