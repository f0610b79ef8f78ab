export const MEBIBYTE = 1024 * 1024;

/** Bounds on input, far above real use. docs/limits.md states them for users. */
export const LIMITS = {
  fileBytes: 64 * MEBIBYTE,
  imageBytes: 20 * MEBIBYTE,
  yamlBytes: 4 * MEBIBYTE,
  yamlLinesAndCommas: 500_000,
  jsonValues: 2_000_000,
  rows: 500_000,
  cells: 5_000_000,
  columns: 16_384,
  cases: 100_000,
  nesting: 64,
  yamlAliases: 20_000,
  answerCharacters: 1_000_000,
  streamBytes: 64 * MEBIBYTE,
  patternMs: 1000,
} as const;
