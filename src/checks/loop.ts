import { parseJson } from "../support/json.js";

/** Words, numbers and single marks. Scripts without spaces, and endless words, fall into short pieces. */
const PIECE = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]{1,24}|\d{1,24}|\S/gu;
const LIST_NUMBER = /^[ \t]*\d+(?=[.)] )/gm;
const CHARACTERS_EXAMINED = 20_000;
const LONGEST_UNIT = 300;

/** Either is a loop: a short unit many times, or a long one a few times. */
const LOOPS = [
  { times: 5, pieces: 30 },
  { times: 3, pieces: 60 },
];

/** A run of the same pieces, over and over. `wasCutOff` says that the model never stopped by itself. */
export function findLoop(answer: string, wasCutOff: boolean): { text: string; times: number } | undefined {
  // Whole JSON that repeats is data.
  if (!wasCutOff && parseJson(answer.replace(/^```\w*|```$/g, "")) !== undefined) return undefined;
  const text = answer.slice(-CHARACTERS_EXAMINED);
  // A numbered list of equal items is a result if it ends, and a loop if it does not.
  const unnumbered = wasCutOff ? text.replace(LIST_NUMBER, (digits) => " ".repeat(digits.length)) : text;
  const matches = [...unnumbered.matchAll(PIECE)];
  const pieces = matches.map(([piece]) => piece);

  for (let unit = 1; unit <= Math.min(LONGEST_UNIT, pieces.length / 3); unit += 1) {
    for (const { start, length } of periodicRuns(pieces, unit)) {
      const times = Math.floor(length / unit);
      if (!LOOPS.some((loop) => times >= loop.times && length >= loop.pieces)) continue;
      // Rules, table cells and rows of zeros repeat for a reason, unless the model never got past them.
      const runsToTheCut = wasCutOff && start + length >= pieces.length - 1;
      const repeated = pieces.slice(start, start + unit).join("");
      if (!runsToTheCut && (!/\p{L}/u.test(repeated) || repeated.includes("|"))) continue;
      return { text: text.slice(matches[start]?.index, matches[start + unit]?.index).trim(), times };
    }
  }
  return undefined;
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
