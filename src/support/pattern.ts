const NAME = /^\(\?#([^)]+)\)/;
const INLINE_FLAGS = /^\(\?([ims]+)\)/;

/** Habits from other dialects that JavaScript would accept and then read as something else. */
const FOREIGN: [RegExp, string][] = [
  [/^\/.+\/[gimsu]+$/, "write it without slashes, and start it with (?i) to ignore case"],
  [/(?<!\\)(\\\\)*\\[AZz]/, "write ^ and $ for the start and the end"],
  [/\[:[a-z]+:\]/, "write classes such as \\d or [a-z], not [:digit:]"],
  [/[\b]/, "it holds a backspace; in JSON, write a word boundary as \\\\b"],
];

/** A JavaScript regular expression, which may start with `(?#a name)` and then flags as in `(?i)`. Throws if it is broken. */
export function compilePattern(written: string): RegExp {
  const pattern = written.replace(NAME, "");
  const mistake = FOREIGN.find(([sign]) => sign.test(pattern));
  if (mistake) throw new SyntaxError(mistake[1]);
  const flags = new Set(INLINE_FLAGS.exec(pattern)?.[1]);
  // Unicode mode refuses harmless escapes such as \-, so it is on only where it is needed.
  if (/\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(pattern)) flags.add("u");
  return new RegExp(pattern.replace(INLINE_FLAGS, ""), [...flags].join(""));
}

/** What reports call a pattern: its name if it has one. */
export function patternName(written: string): string {
  return NAME.exec(written)?.[1] ?? written;
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
