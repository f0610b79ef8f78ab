import { datesIn } from "./locale/dates.js";
import { blank } from "./locale/fold.js";
import type { Locale } from "./locale/locale.js";

const LINE_NUMBER =
  /(?<=^[ \t>#*-]{0,12})(?:(?:step|schritt|étape|paso) )?\d{1,3}(?:[.)]|:(?<=\p{L} \d+:))(?=[ \t*]{1,4}[^\s*])/gimu;
/** These number something only where they count up from 1: a table's first cell, and "1)", "1." or "Option 1:" inside a line. */
const COUNTED = [
  /(?<=^[ \t]{0,8}\| {0,8})\d{1,4}(?=\.? {0,8}\|)/gm,
  /(?<=[\s(])\d{1,2}(?=\) )/g,
  /(?<=[:;,.] )\d{1,2}(?=\. \p{L})/gu,
  /(?<=\b\p{Lu}\p{Ll}{1,20} )\d{1,2}(?=\*{0,2}:[\s*])/gu,
];

/** Without the numbers that order a text instead of stating something. Every other character keeps its place. */
export function withoutNumbering(text: string, locale: Locale): string {
  let rest = text;
  for (const form of COUNTED) {
    const found = [...rest.matchAll(form)].map(([digits]) => Number(digits));
    let [position, last] = [0, 0];
    rest = rest.replace(form, (digits) => {
      position += 1;
      const counts = Number(digits) === 1 ? found[position] === 2 : last > 0 && Number(digits) === last + 1;
      if (counts) last = Number(digits);
      return counts ? blank(digits) : digits;
    });
  }
  return rest.replace(LINE_NUMBER, (number: string, index: number) => {
    const [date] = datesIn(text.slice(index, index + 16), locale);
    // "3. März" is a date, and a lone "42. That is all." is a figure.
    const isFigure =
      date?.index === 0 || (index === 0 && /^(?!1\D)\d/.test(number) && !/\n\s{0,12}\d/.test(text));
    return isFigure ? number : blank(number);
  });
}
