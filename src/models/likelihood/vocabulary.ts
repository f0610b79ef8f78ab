const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
/** Byte-level vocabularies write these bytes, in order, as the characters from U+0100. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter((byte) => !isPrintable(byte));

/** The bytes that a piece of a byte-level vocabulary stands for. */
export function byteLevelBytes(piece: string): Uint8Array {
  return Uint8Array.from(piece, (letter) => UNPRINTABLE[letter.charCodeAt(0) - 256] ?? letter.charCodeAt(0));
}
