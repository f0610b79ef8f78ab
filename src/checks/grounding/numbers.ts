export interface Mention<Value> {
  text: string;
  /** Every way to read it: "1.200" is 1.2, and in much of Europe 1200. */
  readings: Value[];
}

const NUMBER =
  /(\d{1,3}(?:[\u00a0\u202f'’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?: ?(k|m|bn|thousand|million|billion|trillion)\b)?/gi;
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

/** Numbers in a canonical spelling. Versions and IP addresses stay as they are written. */
export function numbersIn(text: string): (Mention<string> & { index: number })[] {
  return [...text.matchAll(NUMBER)].flatMap(({ 0: whole, 1: digits = "", 2: unit = "", index }) => {
    const values = valuesOf(digits);
    // "80,443" may be a number, but "22,80,443" is a list.
    if (values.length === 0 && digits.includes(","))
      return digits
        .split(",")
        .flatMap(numbersIn)
        .map((part) => ({ ...part, index }));
    const scale = SCALES[unit.toLowerCase()];
    const scaled = scale
      ? values.map((value) => String(Number((Number(value) * scale).toPrecision(12))))
      : [];
    // "5 million" is not 5. But "5m" may be minutes, and "4k" a screen.
    const readings = unit.length > 1 ? scaled : [...values, ...scaled];
    return [{ text: whole, index, readings: values.length > 0 ? readings : [digits] }];
  });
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
