import { InputError } from "../support/errors.js";
import { LIMITS, MEBIBYTE } from "../support/limits.js";

/** Braces around anything but a word, as in `{{"a": 1}}`, are plain text. */
const PLACEHOLDER = /\{\{[ \t]*([\p{L}\p{N}_][^{}\n]{0,200})\}\}/gu;

export function placeholdersIn(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(PLACEHOLDER), ([, name = ""]) => name.trim()))];
}

/** In one pass, so that a value which holds `{{name}}` stays as it is. So does a name without a value. */
export function fill(template: string, values: Readonly<Record<string, string | null>>): string {
  let length = template.length;
  return template.replace(PLACEHOLDER, (placeholder, typed: string) => {
    const name = typed.trim();
    const value = (Object.hasOwn(values, name) ? values[name] : null) ?? placeholder;
    length += value.length;
    if (length <= LIMITS.fileBytes) return value;
    throw new InputError(
      `Filling in {{${name}}} passes the limit of ${LIMITS.fileBytes / MEBIBYTE} MB.`,
      "Shorten the value.",
    );
  });
}
