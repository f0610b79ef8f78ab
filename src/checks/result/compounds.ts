import { fold } from "../locale/fold.js";
import { AND_A_HALF, DOZEN } from "../locale/number-words.js";
import type { Figure } from "./figures.js";

const POINT = /^ (?:point|komma|virgule|coma|punto) $/;
const MIXED = /^ (?:and |und |et |y )?$/;
const WHOLE = /^-?\d{1,15}$/;
/** A power, a root, an inequality or a fraction that is left unsolved is not the number that it is written with. */
const FORMULA_BEFORE = /(?:\d\^-?|√ ?\(?|sqrt[({]|\}\{|(?:[≠±]|!=|\\neq?|\\pm|\b[a-z] [<>]) ?)$/;
const FORMULA_AFTER = /^(?:\^-?\d+| ?(?:π|\\pi\b)|\}\{|\/[\d.]+(?![\d./])|[xy] [+-] \d)/;
const HALF_OF = /\b(?:half(?: an?|-a)?|halbe[nms]?|demie?|medi[oa])[ -]$/;
const QUARTER_OF = /\b(?:quarter(?: of a)?|viertel|quart de|cuarto de)[ -]$/;
/** Spelled fractions, by their denominator. "Two tiers" are levels, and "three quarters" may be coins or periods. */
const PARTS: [number, RegExp][] = [
  [
    3,
    /^(?:two|zwei|dos)[ -](?:thirds|drittel|tercios|terceras partes)\b|^deux tiers\b|^one[ -]third\b(?![ -]grade)/,
  ],
  [
    4,
    /^three(?:-quarters| quarters(?= of\b)|[ -]fourths)\b|^(?:drei viertel|trois quarts|tres cuartos(?= de\b))\b/,
  ],
  [5, /^\w+[ -](?:fifths|funftel|cinquiemes|quintos)\b/],
  [8, /^\w+[ -](?:eighths|achtel|huitiemes|octavos)\b/],
  [10, /^\w+[ -](?:tenths|zehntel|dixiemes|decimos)\b/],
];

/**
 * Joins the figures that are one number together, such as "2 1/2". They come in the order of the text.
 * Dozens or thirds that the folded `prompt` speaks of may be what is counted, and are left alone.
 */
export function withCompounds(parts: Figure[], prompt: string): Figure[] {
  const whole = joined(joined(parts, fractionOf), sumOf);
  return (DOZEN.test(prompt) ? whole : joined(whole, dozensOf)).map((figure) => {
    const share = figure.isWord && shareOf(figure, prompt);
    if (share) return share;
    const { text, value, before, after } = figure;
    const half = WHOLE.test(text) && AND_A_HALF.exec(after)?.[0];
    if (half) return { ...figure, text: text + half, value: `${value}.5`, after: after.slice(half.length) };
    const [lead = "", tail = ""] = [
      FORMULA_BEFORE.exec(before.slice(-8))?.[0],
      FORMULA_AFTER.exec(after)?.[0],
    ];
    return lead || tail ? { ...figure, value: lead + value + tail } : figure;
  });
}

/** "Half a million" and "two thirds". */
function shareOf(figure: Figure, prompt: string): Figure | undefined {
  const { text, before, after } = figure;
  const value = Number(figure.value);
  if (value >= 1e6 || DOZEN.test(fold(text))) {
    const divisor = (HALF_OF.test(before) && 2) || (QUARTER_OF.test(before) && 4);
    return divisor && !DOZEN.test(prompt)
      ? { ...figure, value: String(value / divisor), isDoubtful: false }
      : undefined;
  }
  for (const [denominator, pattern] of PARTS) {
    const rest = pattern.exec(fold(text) + after)?.[0].slice(text.length);
    if (rest && !prompt.includes(rest.slice(1)))
      return {
        ...figure,
        text: text + rest,
        value: String(value / denominator),
        after: after.slice(rest.length),
      };
  }
  return undefined;
}

/** The value of two neighbours, if they are one number. `gap` is what stands between them. */
type Join = (first: Figure, gap: string, second: Figure) => string | undefined;

function joined(parts: Figure[], join: Join): Figure[] {
  const figures: Figure[] = [];
  for (const part of parts) {
    const last = figures.at(-1);
    const gap = last?.after.slice(0, part.index - last.index - last.text.length) ?? "";
    const value = last && !last.isDetail ? join(last, gap, part) : undefined;
    if (last && value !== undefined)
      figures.splice(-1, 1, {
        ...last,
        text: last.text + gap + part.text,
        value,
        after: part.after,
        isDoubtful: false,
      });
    else figures.push(part);
  }
  return figures;
}

/** "3/4" is one number, and neither 3 nor 4. */
const fractionOf: Join = (top, gap, bottom) =>
  gap === "/" && [top, bottom].every(({ text }) => /^[1-9]\d{0,5}$/.test(text))
    ? String(Number(top.value) / Number(bottom.value))
    : undefined;

const dozensOf: Join = (count, gap, { text, value }) =>
  gap === " " && !count.isWord && value === "12" && DOZEN.test(fold(text))
    ? String(Number(count.value) * 12)
    : undefined;

/** "2 1/2", "three point five" and "2 million 500 thousand". */
const sumOf: Join = (first, gap, second) => {
  if (first.isWord && second.isWord && /^-?\d+\.\d{1,20} \d$/.test(first.value + gap + second.value))
    return first.value + second.value;
  if (!WHOLE.test(first.value)) return undefined;
  if (POINT.test(gap) && /^\d+$/.test(second.value) && first.isWord && second.isWord)
    return `${first.value}.${second.value}`;
  if (MIXED.test(gap) && /^\d\d?\/\d\d?$/.test(second.text) && second.value.startsWith("0."))
    return first.value + second.value.slice(1);
  const continues =
    gap === " " &&
    [first, second].every(({ text }) => /\d ?\p{L}{3}/u.test(text)) &&
    /^\d+$/.test(second.value) &&
    first.value.endsWith("0".repeat(second.value.length));
  return continues ? first.value.slice(0, -second.value.length) + second.value : undefined;
};
