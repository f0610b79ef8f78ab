import type { Mention } from "./numbers.js";

export interface DateParts {
  year?: number;
  month: number;
  day?: number;
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  /(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?/
    .source;
const ORDINAL = "(?:st|nd|rd|th)?";
const DAYS = `(?:(?<from>\\d{1,2})${ORDINAL} ?(?:[-–]|to|and) ?)?(?<day>\\d{1,2})${ORDINAL}`;
const YEAR = "(?<year>(?:19|20)\\d\\d)\\b";

const FORMS = [
  /(?<![\d.])(?<year>\d{4})[-/](?<month>\d{1,2})[-/](?<day>\d{1,2})(?!\d)/g,
  /(?<![\d.])(?<either>\d{1,2})[-/.](?<other>\d{1,2})[-/.](?<year>(?:19|20)\d\d|(?<=\/)\d\d)(?!\d|\.\d)/g,
  new RegExp(`(?<![\\w.,:$€£])${DAYS}(?: of |\\.? |[-/])${MONTH}(?:,?[ /-]${YEAR}:?)?`, "gi"),
  new RegExp(`\\b${MONTH} (?:the )?${DAYS}\\b(?![:.,]\\d)(?:,? ${YEAR})?`, "gi"),
  new RegExp(`\\b${MONTH},? (?:of )?${YEAR}`, "gi"),
];

const CLOCK =
  /(?<![\d:.])(\d{1,2})(?::(\d\d)(?::\d\d)?(?: ?([ap])\.?m\b\.?)?|(?:\.(\d\d))? ?([ap])\.?m\b\.?)(?![\d:])/gi;

/** The dates in a text, and the text without them. A range gives both of its ends. */
export function takeDates(text: string): { mentions: Mention<DateParts>[]; rest: string } {
  const mentions: Mention<DateParts>[] = [];
  let rest = text;
  for (const form of FORMS) {
    rest = rest.replace(form, (whole: string, ...details: unknown[]) => {
      const parts = details.at(-1) as Record<string, string | undefined>;
      const ends = parts.from ? [{ ...parts, day: parts.from }, parts] : [parts];
      const found = ends.map((end) => ({ text: whole.replace(/[.:]$/, ""), readings: readingsOf(end) }));
      // "3 may fail" is no date.
      if (parts.name === "may" || found.some(({ readings }) => readings.length === 0)) return whole;
      mentions.push(...found);
      return " ";
    });
  }
  return { mentions, rest };
}

/** Times of day as minutes after midnight, so that 14:00 and 2 pm are the same, and the text without them. */
export function takeTimes(text: string): { mentions: Mention<number>[]; rest: string } {
  const mentions: Mention<number>[] = [];
  const rest = text.replace(
    CLOCK,
    (whole, hours: string, colon?: string, half?: string, dot?: string, bareHalf?: string) => {
      const [hour, minute, period] = [
        Number(hours),
        Number(colon ?? dot ?? 0),
        (half ?? bareHalf)?.toLowerCase(),
      ];
      if (hour > 24 || minute > 59) return whole;
      const exact = period ? (hour % 12) + (period === "p" ? 12 : 0) : hour;
      // "2:30" could be either half of the day; "02:30" could not.
      const possible = !period && hours.length === 1 ? [exact, exact + 12] : [exact];
      mentions.push({
        text: whole.replace(/(?<=[ap]m)\.$/i, ""),
        readings: possible.map((each) => each * 60 + minute),
      });
      return " ";
    },
  );
  return { mentions, rest };
}

function readingsOf({
  year,
  month,
  name,
  day,
  either,
  other,
}: Record<string, string | undefined>): DateParts[] {
  const named = name ? MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1 : Number(month);
  const orders = either
    ? [
        [other, either],
        [either, other],
      ]
    : [[named, day]];
  return orders
    .map(([m, d]) => ({
      year: year ? Number(year.padStart(4, "20")) : undefined,
      month: Number(m),
      day: d === undefined ? undefined : Number(d),
    }))
    .filter(({ month, day = 1 }) => month >= 1 && month <= 12 && day >= 1 && day <= 31);
}
