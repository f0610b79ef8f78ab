/** Control characters other than tab and line feed, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Shows control characters as escapes, so that text cannot move the cursor, recolour or retitle a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** Text that must also stay on its line, such as a name or a table cell. */
export function printableLine(text: string): string {
  return printable(text.replace(/\r?\n|\t/g, " "));
}

/** Printable text without the code points that XML forbids as well. */
export function forXml(text: string): string {
  return text.replace(/[\p{Cs}\ufffe\uffff]/gu, "");
}
