import { type Mention, mentionsByForms } from "./fold.js";
import type { Locale } from "./locale.js";

const START = "(?<![\\d:.,])(?<hours>\\d{1,2})";
const MINUTES = "(?<minutes>\\d\\d)";
const HALF =
  "\\s?(?:(?<am>a\\.?\\s?m\\b|du matin|de la (?:manana|madrugada)|morgens)|(?<pm>p\\.?\\s?m\\b|du soir|de l'apres-midi|de la (?:tarde|noche)|abends|nachmittags))";
const FORMS = [
  `${START}:${MINUTES}(?::(?<seconds>\\d\\d))?(?: ?(?:uhr|h)\\b)?(?:${HALF})?(?![\\d:])`,
  `${START}(?:\\.${MINUTES})? ?uhr\\b(?: (?<late>[0-5]\\d)\\b(?![.,]?\\d))?(?:${HALF})?`,
  // "16 h 15" is a time. "2 h 15 min" is a duration, and so is a bare "2 h".
  `${START}\\s?(?:h|heures?)\\s?${MINUTES}\\b(?! ?min)(?:${HALF})?`,
  `(?<=\\b(?:las?|a|vers) )${START}(?:\\.${MINUTES}\\s?(?:h|horas)\\b|(?<=las \\d\\d?)\\.(?<late>\\d\\d)\\b)(?:${HALF})?`,
  `${START}(?:\\.${MINUTES})?(?:\\s?(?:h|heures?))?${HALF}(?![\\d:])`,
].map((form) => new RegExp(form, "g"));

/** Times of day as minutes after midnight, so that 14:00, 2 pm and "14 Uhr" are the same. Seconds are a fraction. */
export function timesIn(text: string, { language }: Locale): Mention<number>[] {
  return mentionsByForms(text, FORMS, ({ hours = "", minutes, seconds = 0, late, am, pm }) => {
    const [hour, minute] = [Number(hours), Number(minutes ?? late ?? 0)];
    if (hour > 24 || minute > 59) return [];
    // In German, "am" is a preposition: "Gleis 3 am Montag".
    if (am === "am" && language?.code === "de" && !minutes) return [];
    const exact = am || pm ? (hour % 12) + (pm ? 12 : 0) : hour % 24;
    // "2:30" could be either half of the day; "02:30" could not.
    const possible = !am && !pm && /^[1-9]$/.test(hours) ? [exact, exact + 12] : [exact];
    return [possible.map((each) => each * 60 + minute + Number(seconds) / 60)];
  });
}
