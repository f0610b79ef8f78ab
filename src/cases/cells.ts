import { nestsDeeperThan, parseJson } from "../support/json.js";
import { LIMITS } from "../support/limits.js";

/** The value that a CSV cell stands for, or why it is unclear. */
type Reading = { value: unknown } | { problem: string };

const YES = /^(true|yes|y|1|x)$/i;
const NO = /^(false|no|n|0)$/i;

function asFlag(cell: string): Reading {
  if (YES.test(cell.trim()) || NO.test(cell.trim())) return { value: YES.test(cell.trim()) };
  return cell.trim().startsWith("{") ? asJson(cell) : { problem: `"${cell}" should be true or false` };
}

/** A count has no fraction, so "12,000" and "12 000" are clear. "12.000" is not. */
function asCount(cell: string): Reading {
  const digits = /^(\d+|\d{1,3}(?:[,'’_\s]\d{3})+)(?:[.,]00?)?$/.exec(cell.trim())?.[1];
  if (digits) return { value: Number(digits.replace(/\D/g, "")) };
  return { problem: `"${cell}" should be a whole number in plain digits, such as 12000` };
}

function asNumber(cell: string): Reading {
  const typed = cell.trim().replace("−", "-");
  if (typed.startsWith("{")) return asJson(cell);
  if (/^-?\d+([.,]\d+)?$/.test(typed) && !/^-?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    return { value: Number(typed.replace(",", ".")) };
  }
  return { problem: `"${cell}" should be a number with a decimal point and no grouping, such as 1200.5` };
}

function asJson(cell: string): Reading {
  const value = parseJson(cell);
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

const READERS: [(cell: string) => Reading, string[]][] = [
  [asFlag, ["critical", "review", "allow_fence", "must_abstain", "grounded"]],
  [asCount, ["limit_ms", "covers_min", "max_words", "max_sentences", "max_lines"]],
  [asNumber, ["number"]],
  [asJson, ["json_schema", "json_equals", "messages", "tools", "settings", "severity"]],
  [asList, ["must_include", "must_not_include", "equals", "covers", "must_cite", "allow_flags"]],
  [asPatterns, ["must_match", "must_not_match", "good", "bad"]],
  [asWordOrJson, ["documents", "response_format", "expect_call", "checks"]],
  [
    (cell) => (/^[[{]/.test(cell) && parseJson(cell) !== undefined ? asJson(cell) : { value: cell }),
    ["meta"],
  ],
];

export function readCell(column: string, cell: string): Reading {
  const [read] = READERS.find(([, columns]) => columns.includes(column)) ?? [];
  return read ? read(cell) : { value: cell };
}
