import { type DateParts, endOfYears } from "../locale/dates.js";
import { type Locale, localeOfSource } from "../locale/locale.js";
import { numberWordsIn } from "../locale/number-words.js";
import { type NumberMention, numbersIn, partsOf } from "../locale/numbers.js";
import { canonicalAddress, claimsIn } from "./claims.js";
import { type Sign, signOf } from "./signs.js";

const YEAR_AND_TWO_DIGITS = /(?<![\d-])((?:1[5-9]|20)\d\d)[-–/](\d\d)(?![\d-])/g;
const MONTH_AND_YEAR = /(?<![\d/.])(\d\d?)[/.]((?:19|20)\d\d)(?!\d)/g;
const WHOLE_HOUR = /\b(\d{1,2}) ?(?:h|heures?|horas)\b|\blas (\d{1,2})\b/g;
/** Digits that ran into the address after them, as when a page's line breaks were lost. */
const GLUED_DIGITS = /^\d[\d.+-]*(?=[a-z]{2})/i;

/** Everything that a source holds, in every reading. */
export class Facts {
  readonly #addresses = new Set<string>();
  readonly #dates = new Map<string, DateParts>();
  readonly #times = new Set<number>();
  readonly #numbers = new Set<string>();
  readonly #signs = new Map<string | undefined, Sign>();
  readonly #written = new Set<string>();
  /** What a rounded number may come from: no year of a date, and no unlikely reading. */
  readonly #quantities: number[] = [];
  #ascending: Float64Array | undefined;

  /** Each paragraph is read in its own language. */
  constructor(source: string, tag: string | undefined) {
    for (const paragraph of source.split(/\n\r?\n/)) this.#read(paragraph, localeOfSource(paragraph, tag));
  }

  hasAddress(address: string): boolean {
    const canonical = canonicalAddress(address);
    return this.#addresses.has(canonical) || canonical.split(":").every((part) => this.hasNumber(part));
  }

  /** A stated date may say less than the source's. A year that the source's date leaves out must stand elsewhere. */
  hasDate({ year, month, day, dayFirst }: DateParts): boolean {
    const years = year !== undefined && this.hasNumber(String(year)) ? [year, "none"] : [year];
    return years.some((each) => {
      const known = this.#dates.get([each, month, day].join());
      // 06/02 and 02/06 are one day only if they are read in different ways.
      return known && (dayFirst === undefined || known.dayFirst !== !dayFirst || day === month);
    });
  }

  hasDay(day: number): boolean {
    return this.#dates.has(`,,${day}`);
  }

  hasTime(minutes: number): boolean {
    return this.#times.has(minutes);
  }

  hasNumber(reading: string): boolean {
    return this.#numbers.has(reading);
  }

  /** A figure that is copied as it stands is held, even into a language that would read it otherwise. */
  hasWritten(text: string): boolean {
    return this.#written.has(text);
  }

  /** The sign that the source gives a value wherever it writes it. */
  signOf({ readings: [value] }: NumberMention): Sign {
    return this.#signs.get(value) ?? "open";
  }

  countBetween(low: number, high: number): number {
    return this.#countBelow(high) - this.#countBelow(low);
  }

  #countBelow(limit: number): number {
    this.#ascending ??= Float64Array.from(new Set(this.#quantities.filter(Number.isFinite))).sort();
    const values = this.#ascending;
    let [start, end] = [0, values.length];
    while (start < end) {
      const middle = (start + end) >> 1;
      if ((values[middle] ?? limit) < limit) start = middle + 1;
      else end = middle;
    }
    return start;
  }

  #read(text: string, locale: Locale): void {
    const { addresses, dates, times, numbers, rest } = claimsIn(text, locale);
    for (const address of addresses) {
      this.#addAddress(address);
      this.#addAddress(address.replace(GLUED_DIGITS, ""));
    }
    for (const date of dates.flatMap(({ readings }) => readings)) this.#addDate(date);
    for (const time of times.flatMap(({ readings }) => readings)) this.#addTime(time);
    // "10:30 pm" may be repeated as "10:30".
    for (const { text } of times) this.#written.add(text.replace(/ ?p\.?m$/i, ""));

    // "22,80" may be a list, unless the comma is known to be the decimal mark; so may "100 200".
    const separators = locale.decimalMark === "," ? /^$/ : /^(?!\d{1,3}(,\d{3})+)[\d., ]+$/;
    const parts = numbers
      .filter(({ text }) => separators.test(text))
      .flatMap((list) => partsOf(list, locale));
    const mentions = [numbers, parts, numbersIn(addresses.join(" ; "), locale), numberWordsIn(rest, locale)];
    for (const reading of mentions.flat().flatMap(({ readings }) => readings)) this.#numbers.add(reading);

    for (const { text, readings } of [...numbers, ...parts]) {
      this.#written.add(text);
      this.#quantities.push(...(locale.language ? readings : readings.slice(0, 1)).map(Number));
    }

    for (const number of numbers) {
      const [[value], sign] = [number.readings, signOf(number, rest)];
      this.#signs.set(value, (this.#signs.get(value) ?? sign) === sign ? sign : "open");
    }

    for (const [, year = "", digits = ""] of rest.matchAll(YEAR_AND_TWO_DIGITS)) {
      this.#numbers.add(String(endOfYears(year, digits)));
      this.#addDate({ year: Number(year), month: Number(digits) });
    }
    for (const [, month, year] of rest.matchAll(MONTH_AND_YEAR))
      this.#addDate({ year: Number(year), month: Number(month) });
    for (const [, hour, spanish] of rest.matchAll(WHOLE_HOUR)) this.#times.add(Number(hour ?? spanish) * 60);
  }

  /** A source that holds a page or a mailbox also holds its site. */
  #addAddress(address: string): void {
    const whole = canonicalAddress(address);
    for (const each of [whole, whole.replace(/[?#].*/, ""), whole.replace(/^[^/]*@|\/.*/g, "")])
      this.#addresses.add(each);
  }

  /** Files the date under each part of it that an answer may state. */
  #addDate(date: DateParts): void {
    const { year = "none", month, day } = date;
    if (date.year !== undefined) this.#numbers.add(String(year));
    const keys = [`${year},${month},${day ?? ""}`, `${year},${month},`, `,${month},${day ?? ""}`, `,,${day}`];
    for (const key of keys) {
      const isOpen = this.#dates.has(key) && this.#dates.get(key)?.dayFirst !== date.dayFirst;
      this.#dates.set(key, isOpen ? { ...date, dayFirst: undefined } : date);
    }
  }

  /** The 30 of 02:30 is no number of its own. A whole hour is, as in "from 1 to 5 am". */
  #addTime(minutes: number): void {
    this.#times.add(minutes).add(Math.floor(minutes));
    const hour = Math.floor(minutes) / 60;
    if (Number.isInteger(hour)) this.#numbers.add(String(hour)).add(String(hour % 12 || 12));
  }
}
