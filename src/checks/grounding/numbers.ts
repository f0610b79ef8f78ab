export interface Mention<Value> {
  text: string;
  /** Every way to read it: "1.200" is 1.2, and in much of Europe 1200. */
  readings: Value[];
}

const GROUPED = /(?<![\d.,:-])[1-9]\d{0,2}(?:[ \u00a0\u202f'’]\d{3})+(?!\d)(?:[.,]\d+)?/.source;
const PLAIN = /\d+(?:[.,]\d+)*|(?<![\w.])\.\d+/.source;
const SCALE = /e[+-]?\d{1,2}|k|m|bn|thousand|million|billion|trillion/.source;
const NUMBER = new RegExp(`(${GROUPED}|${PLAIN})(?: ?(${SCALE})\\b)?`, "gi");
/** Digits inside a name, as in sda1 or IPv6, state nothing. Those of v2.4 and EUR500 do. */
const NAME_BEFORE = /(?<!\b(?:[vV]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR))(?<=\p{Script=Latin})$/u;
const SCALES: Record<string, number> = {
  k: 1e3,
  thousand: 1e3,
  m: 1e6,
  million: 1e6,
  bn: 1e9,
  billion: 1e9,
  trillion: 1e12,
};
const SMALL_WORDS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const WORD_VALUES = new Map<string, number>([
  ...SMALL_WORDS.map((word, value) => [word, value] as const),
  ...TENS_WORDS.map((word, index) => [word, 20 + index * 10] as const),
  ...Object.entries({ once: 1, first: 1, single: 1, twice: 2, second: 2, third: 3, dozen: 12, half: 50 }),
  ...Object.entries({ hundred: 100, thousand: 1e3, million: 1e6 }),
]);

export interface NumberMention extends Mention<string> {
  index: number;
  inName: boolean;
}

/** Numbers in a canonical spelling, the likeliest reading first. Versions and IP addresses stay as written. */
export function numbersIn(text: string): NumberMention[] {
  return [...text.matchAll(NUMBER)].flatMap(({ 0: whole, 1: digits = "", 2: unit = "", index }) => {
    const values = valuesOf(digits);
    const inName = NAME_BEFORE.test(text.slice(Math.max(0, index - 4), index));
    // "80,443" may be a number, but "22,80,443" is a list.
    if (values.length === 0 && digits.includes(","))
      return partsOf(digits).map((part) => ({ ...part, index }));
    const scale = SCALES[unit.toLowerCase()] ?? Number(`1${unit}`);
    const scaled = unit
      ? values.map((value) => String(Number((Number(value) * scale).toPrecision(12))))
      : values;
    // "5 million" is not 5. But "5m" may be minutes, and "4k" a screen.
    const readings = { m: [...values, ...scaled], k: [...scaled, ...values] }[unit.toLowerCase()] ?? scaled;
    return [{ text: whole, index, inName, readings: values.length > 0 ? readings : [digits] }];
  });
}

/** What stands between the commas or spaces of "22,80" or "1 200", taken as separate numbers. */
export function partsOf(text: string): NumberMention[] {
  return text.split(/[, ]/).flatMap(numbersIn);
}

/** "three" and "twenty-four" in a source ground 3 and 24 in an answer. */
export function spelledNumbersIn(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return words.flatMap((word, index) => {
    const [value, next] = [WORD_VALUES.get(word), WORD_VALUES.get(words[index + 1] ?? "")];
    if (value === undefined) return [];
    const joined = next === undefined ? [] : [next >= 100 || next === 12 ? value * next : value + next];
    return [value, ...joined].map(String);
  });
}

/** The English reading first. Kept as text, so that long serial numbers lose no digits. */
function valuesOf(digits: string): string[] {
  const compact = digits.replace(/[^\d.,]/g, "");
  const english = /^(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(compact);
  const continental = /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d{1,2})?$/.test(compact);
  return [
    ...(english ? [compact.replaceAll(",", "")] : []),
    ...(continental ? [compact.replaceAll(".", "").replace(",", ".")] : []),
  ].map((value) => {
    const [whole = "", fraction = ""] = value.split(".");
    const significant = fraction.slice(0, [...fraction].findLastIndex((digit) => digit !== "0") + 1);
    return (whole.replace(/^0+/, "") || "0") + (significant && `.${significant}`);
  });
}
