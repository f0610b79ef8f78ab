import { readNumber } from "../support/exact-number.js";
import { nestsDeeperThan, parseExactJson } from "../support/json.js";
import { LIMITS } from "../support/limits.js";

/** The value that a CSV cell or another text stands for, or why it is unclear. */
export type Reading = { value: unknown } | { problem: string };

const YES = /^(true|yes|y|1|x)$/i;
const MS_PER_UNIT: Record<string, number> = { s: 1000, sec: 1000, m: 60_000, min: 60_000 };
const NO = /^(false|no|n|0)$/i;

export function readFlag(cell: string): Reading {
  if (YES.test(cell.trim()) || NO.test(cell.trim())) return { value: YES.test(cell.trim()) };
  return cell.trim().startsWith("{") ? asJson(cell) : { problem: `"${cell}" should be true or false` };
}

/** A count has no fraction, so "12,000" and "12 000" are clear. "12.000" is not. */
export function readCount(cell: string): Reading {
  const digits = /^(\d+|\d{1,3}(?:[,'’_\s]\d{3})+)(?:[.,]00?)?$/.exec(cell.trim())?.[1];
  if (digits) return { value: Number(digits.replace(/\D/g, "")) };
  return { problem: `"${cell}" should be a whole number in plain digits, such as 12000` };
}

/** In milliseconds. With a unit, "1,500 s" and "1.500 s" could each mean two things. */
export function readDuration(cell: string): Reading {
  const [, amount = "", unit = "ms"] = /^\s*(\d[\d.,'’_\s]{0,20}?)\s*(ms|s|sec|m|min)?\s*$/i.exec(cell) ?? [];
  const factor = MS_PER_UNIT[unit.toLowerCase()];
  if (factor && /^\d+([.,]\d\d?)?$/.test(amount))
    return { value: Math.round(Number(amount.replace(",", ".")) * factor) };
  const reading = readCount(amount);
  if (!factor && "value" in reading) return reading;
  return {
    problem: `"${cell}" should be a whole number of milliseconds, such as 12000, or a time such as 2s`,
  };
}

export function readNumeral(cell: string): Reading {
  const typed = cell.trim().replace("−", "-");
  if (typed.startsWith("{")) return asJson(cell);
  if (/^-?\d+([.,]\d+)?$/.test(typed) && !/^-?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    return { value: readNumber(typed.replace(",", ".")) };
  }
  return { problem: `"${cell}" should be a number with a decimal point and no grouping, such as 1200.5` };
}

function asJson(cell: string): Reading {
  const value = parseExactJson(cell);
  if (nestsDeeperThan(value, LIMITS.nesting))
    return { problem: `is nested past the limit of ${LIMITS.nesting} levels` };
  return value === undefined ? { problem: "should hold JSON, with straight double quotes" } : { value };
}

/** `["a", "b"]` is a list. Anything else, `[a-z]+` included, is one pattern. */
function asPatterns(cell: string): Reading {
  const looksLikeList = /^\s*\[\s*(\[\s*)?["“]|^\s*\[\s*\{|^\s*\[\s*\]\s*$|^\s*\['.*'\]\s*$/s.test(cell);
  return looksLikeList ? asJson(cell) : { value: cell };
}

/** Outside patterns, `[22, 23]` is a list too, and `[a, b]` a mistaken one. */
function asList(cell: string): Reading {
  return /^\s*\[[^\],]*,[^\]]*\]\s*$/.test(cell) ? asJson(cell) : asPatterns(cell);
}

function asWordOrJson(cell: string): Reading {
  return /^\s*[[{]/.test(cell) ? asJson(cell) : { value: cell.trim() };
}

/** The schema itself reads numbers and flags from text. */
const READERS: [(cell: string) => Reading, string[]][] = [
  [asJson, ["json_schema", "json_equals", "json_like", "messages", "tools", "settings", "severity"]],
  [asJson, ["vars", "follow_ups", "suggested"]],
  [asList, ["must_include", "must_not_include", "equals", "covers", "must_cite", "allow_flags"]],
  [asPatterns, ["must_match", "must_not_match", "good", "bad"]],
  [asWordOrJson, ["documents", "documents_layout", "images", "response_format", "checks"]],
  [asWordOrJson, ["expect_call", "expect_calls", "call_order", "other_calls", "cite_by"]],
  [(cell) => ({ value: cell.trim() }), ["system_file", "prompt_file"]],
  [
    (cell) => (/^[[{]/.test(cell) && parseExactJson(cell) !== undefined ? asJson(cell) : { value: cell }),
    ["meta"],
  ],
];

export function readCell(column: string, cell: string): Reading {
  const [read] = READERS.find(([, columns]) => columns.includes(column)) ?? [];
  return read ? read(cell) : { value: cell };
}
