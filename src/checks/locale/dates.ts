import { memoize } from "../../support/memoize.js";
import { anyOf, fold, type Groups, type Mention, mentionsByForms } from "./fold.js";
import type { Locale } from "./locale.js";

export interface DateParts {
  year?: number;
  month: number;
  day?: number;
  /** Set where 06/02/2026 was read in both ways, since nothing says which is meant. */
  dayFirst?: boolean;
}

const ORDINAL = "(?:st|nd|rd|th|er|\\.?[º°])?";
const UNTIL = "(?:[-–]|to|and|bis(?: zum)?|und|au|et|al|y)";
const DAYS = `(?:(?<from>\\d{1,2})${ORDINAL}\\.? ?${UNTIL} ?)?(?<day>\\d{1,2})${ORDINAL}`;
const YEAR = "(?<year>(?:1[7-9]|20)\\d\\d)\\b";
const NUMERIC_FORMS = [
  /(?<![\d.])(?<year>\d{4})[-/](?<month>\d{1,2})[-/](?<day>\d{1,2})(?!\d)/g,
  /(?<![\d.])(?<day>\d{1,2})\. ?(?<month>\d{1,2})\. ?(?<year>(?:19|20)\d\d)(?!\d|\.\d)/g,
  /(?<=\b(?:am|vom|zum|bis|ab|dem|den) )(?<day>\d{1,2})\.(?<month>\d{1,2})\.(?<year>\d\d)?(?!\d)/g,
  /(?<![\d.])(?<either>\d{1,2})[-/.](?<other>\d{1,2})[-/.](?<year>(?:19|20)\d\d|(?<=\/)\d\d)(?!\d|\.\d)/g,
];

/** The dates in a text whose white space is single spaces, in their order. A range gives both of its ends. */
export function datesIn(text: string, locale: Locale): Mention<DateParts>[] {
  if (!/\d/.test(text)) return [];
  const { months, forms } = calendarOf(locale.languages.map(({ code }) => code).join());
  return mentionsByForms(text, forms, (parts, written) => {
    // "3 may fail" is no date, and neither is "3 years ago".
    if (/\b(?:may|ago)\b(?!\.? ?\d)/.test(written) && !/\b(?:of|de)\b/i.test(written)) return [];
    const month = parts.name ? String(months.get(parts.name)) : parts.month;
    const ends = [parts.from ?? [], parts.day]
      .flat()
      .map((day) => readingsOf({ ...parts, month, day }, locale));
    return ends.every((readings) => readings.length > 0) ? ends : [];
  });
}

const calendarOf = memoize((codes: string): { months: Map<string, number>; forms: RegExp[] } => {
  const months = new Map(Object.entries({ sept: 9, janner: 1, maerz: 3, mrz: 3, juill: 7, setiembre: 9 }));
  for (const code of codes.split(",")) {
    for (const month of ["long", "short"] as const) {
      const format = new Intl.DateTimeFormat(code, { month, timeZone: "UTC" });
      for (let index = 0; index < 12; index += 1)
        months.set(fold(format.format(Date.UTC(2000, index))).replace(".", ""), index + 1);
    }
  }
  const month = `(?<name>${anyOf(months.keys())})\\b`;
  const forms = [
    `(?<![\\w.,:$€£])${DAYS}(?: of | de |\\.? |[-/.])${month}(?:\\.?(?:,?[ /-]| del? )${YEAR}:?)?`,
    `\\b${YEAR},? ${month}(?!\\.?,? \\d{4})(?:\\.? (?<day>\\d{1,2})${ORDINAL}\\b(?![:.,]\\d|,? \\d{4})|(?! \\d))`,
    `\\b${month}\\.? (?:the )?${DAYS}\\b(?![:.,]\\d)(?:,? ${YEAR})?`,
    `\\b${month}\\.?,? (?:of |del? )?${YEAR}`,
  ];
  return { months, forms: [...NUMERIC_FORMS, ...forms.map((form) => new RegExp(form, "g"))] };
});

function readingsOf({ year, month, day, either, other }: Groups, locale: Locale): DateParts[] {
  const dateOf = (m: string | undefined, d: string | undefined): DateParts[] => {
    const date = {
      year: year ? Number(year.padStart(4, "20")) : undefined,
      month: Number(m),
      day: d ? Number(d) : undefined,
    };
    return date.month >= 1 && date.month <= 12 && (date.day ?? 1) >= 1 && (date.day ?? 1) <= 31 ? [date] : [];
  };
  if (!either) return dateOf(month, day);
  const both = [...dateOf(other, either), ...dateOf(either, other)];
  if (both.length < 2) return both;
  if (locale.dayFirst !== undefined) return locale.dayFirst ? both.slice(0, 1) : both.slice(1);
  return both.map((date, index) => ({ ...date, dayFirst: index === 0 }));
}

/** The year that ends a range such as 2003-08 or 1998–02. */
export function endOfYears(start: string, end: string): number {
  const year = Number(start.slice(0, 2) + end);
  return year > Number(start) ? year : year + 100;
}
