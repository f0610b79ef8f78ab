import { wholeJsonOf } from "./json.js";

/** Words, numbers and single marks. Scripts without spaces, and endless words, fall into short pieces. */
const PIECE = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]{1,24}|\d{1,24}|\S/gu;
const LIST_NUMBER = /^[ \t]*\d+(?=[.)] )/gm;
/** A syllable over and over inside one word. Hashes, masks and base pairs are runs of other letters. */
const STUTTER = /(?![fx]{6}|[acgt]{0,5}[cgt][acgt]{6})(\p{Ll}{1,6}?)\1{6,}/gu;
const STUTTER_LETTERS = 40;
/** Lines of code, of a table or of a blank form. */
const LAYOUT = /[|{}=]|_{3}|\.{4}|\[ ?\]|\w\(.*\)|;$|<\/?\w+>/;
/** Marks that draw no line and fill no table. U+FFFD stands for a broken character. */
const NOISE = /^(?:[!?\ufffd]|\p{Extended_Pictographic}\ufe0f?|\s)+$/u;
const CHARACTERS_EXAMINED = 20_000;
const LONGEST_UNIT = 300;

/** The two kinds of loop: a short unit many times, or a long one a few times. */
const LOOPS = [
  { times: 5, pieces: 30 },
  { times: 3, pieces: 60 },
];
/** Layout and numbered items repeat for a reason, but not this often. */
const ROWS_IN_LOOP = 20;
/** Items that differ only in a counter can be data for longer still. */
const COUNTED_IN_LOOP = 40;
/** A row of marks or emoji can be decoration for longer again. */
const MARKS_IN_LOOP = 100;

export interface Loop {
  /** What is repeated. */
  text: string;
  whole: string;
  times: number;
}

/** Runs of the same text, over and over. `wasCutOff` says that the model never stopped by itself. */
export function* loopsIn(answer: string, wasCutOff: boolean): Generator<Loop> {
  // Whole JSON that repeats is data.
  if (!wasCutOff && wholeJsonOf(answer)) return;
  const text = answer.slice(-CHARACTERS_EXAMINED);
  const unnumbered = text.replace(LIST_NUMBER, (digits) => " ".repeat(digits.length));

  for (const run of runsIn(wasCutOff ? unnumbered : text)) {
    const isWords = /\p{L}/u.test(run.text) && (run.times >= ROWS_IN_LOOP || !isLayout(text, run));
    const isNoise = NOISE.test(run.text) && run.times >= MARKS_IN_LOOP;
    // Ruled lines and rows of zeros are a loop only if the model never got past them.
    if (isWords || isNoise || (wasCutOff && run.endsText)) yield run;
  }
  if (unnumbered !== text)
    for (const run of runsIn(unnumbered)) if (run.times >= ROWS_IN_LOOP && /\p{L}/u.test(run.text)) yield run;
  if (/\d/.test(text)) for (const run of runsIn(text, true)) if (onlyCounts(text, run)) yield run;
  for (const { 0: whole, 1: syllable = "", index } of text.matchAll(STUTTER)) {
    const isFiller = syllable.length === 1 && !/\p{L}/u.test(text[index - 1] ?? "");
    if (whole.length >= STUTTER_LETTERS && !isFiller)
      yield { text: whole.slice(0, STUTTER_LETTERS), whole, times: whole.length / syllable.length };
  }
  yield* recurringLines(text);
}

interface Run extends Loop {
  start: number;
  endsText: boolean;
}

function* runsIn(text: string, anyNumber = false): Generator<Run> {
  const matches = [...text.matchAll(PIECE)];
  const pieces = matches.map(([piece]) => (anyNumber && /^\d/.test(piece) ? "0" : piece));
  const placeOf = (piece: number): number => matches[piece]?.index ?? text.length;
  const seen = new Set<string>();
  const longestUnit = Math.min(LONGEST_UNIT, pieces.length / (anyNumber ? COUNTED_IN_LOOP : 3));
  for (let unit = 1; unit <= longestUnit; unit += 1) {
    for (const { start, length } of periodicRuns(pieces, unit)) {
      const times = Math.floor(length / unit);
      const isLoop = LOOPS.some((loop) => times >= loop.times && length >= loop.pieces);
      // What repeats every line also repeats every two lines.
      if (!isLoop || seen.has(`${start}+${length}`)) continue;
      seen.add(`${start}+${length}`);
      yield {
        text: text.slice(placeOf(start), placeOf(start + unit)).trim(),
        whole: text.slice(placeOf(start), placeOf(start + times * unit)).trim(),
        times,
        start: placeOf(start),
        endsText: start + length >= pieces.length - 1,
      };
    }
  }
}

/** Stretches in which every piece equals the one `unit` before it. */
function* periodicRuns(pieces: string[], unit: number): Generator<{ start: number; length: number }> {
  let matched = 0;
  for (let index = unit; index <= pieces.length; index += 1) {
    if (pieces[index] === pieces[index - unit]) {
      matched += 1;
    } else {
      if (matched >= unit) yield { start: index - matched - unit, length: matched + unit };
      matched = 0;
    }
  }
}

function isLayout(text: string, run: Run): boolean {
  const isFenced = text.slice(0, run.start).split("```").length % 2 === 0;
  return isFenced || (run.text.length < 200 && LAYOUT.test(run.text)) || run.text.includes("|");
}

/** Words with numbers that only go up in even steps, or stay. Data has numbers that do neither. */
function onlyCounts(text: string, run: Run): boolean {
  const perUnit = run.text.match(/\d+/g)?.length ?? 0;
  const words = run.text.match(/\p{L}{2,}/gu)?.length ?? 0;
  if (run.times < COUNTED_IN_LOOP || perUnit === 0 || words < 2 || isLayout(text, run)) return false;
  const numbers = (run.whole.match(/\d+/g) ?? []).map(Number);
  const steps = numbers.slice(perUnit).map((number, index) => number - (numbers[index] ?? 0));
  const even = steps.filter((step, index) => step === steps[index + perUnit]);
  return even.length >= steps.length * 0.75;
}

/** A block that comes back with one line changed: most of the text is then the same few long lines. */
function* recurringLines(text: string): Generator<Loop> {
  const counts = new Map<string, number>();
  for (const line of text.split("\n").map((each) => each.trim()))
    counts.set(line, (counts.get(line) ?? 0) + 1);
  const recurring = [...counts].filter(
    ([line, times]) => times >= 12 && (line.match(/\p{L}{2,}/gu)?.length ?? 0) >= 5,
  );
  const length = recurring.reduce((total, [line, times]) => total + line.length * times, 0);
  const [first, second] = recurring;
  if (first && second && length > text.length / 2 && !text.includes("```"))
    yield { text: first[0], whole: text, times: first[1] };
}
