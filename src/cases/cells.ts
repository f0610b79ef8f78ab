import { readNumber } from "../support/exact-number.js";
import { parseExactJson } from "../support/json.js";
import { excessOf } from "../support/json-text.js";
import { mayGroupThousands, type Reading, readYesOrNo } from "../support/quantities.js";
import { excerpt } from "../support/text.js";

/** A yes or a no, or JSON that says more. */
export function readSwitch(cell: string): Reading {
  return cell.trim().startsWith("{") ? asJson(cell) : readYesOrNo(cell);
}

/** With every digit. A spreadsheet's 1.2E+15 has lost some, so it is refused. */
export function readNumeral(cell: string): Reading {
  const typed = cell.trim().replace("−", "-");
  if (typed.startsWith("{")) return asJson(cell);
  if (/^-?\d+([.,]\d+)?$/.test(typed) && !mayGroupThousands(typed, ",")) {
    return { value: readNumber(typed.replace(",", ".")) };
  }
  return {
    problem: `"${excerpt(cell, 40)}" should be a number with a decimal point and no grouping, such as 1200.5`,
  };
}

function asJson(cell: string): Reading {
  const excess = excessOf(cell);
  if (excess) return { problem: `is ${excess}` };
  const value = parseExactJson(cell);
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

function asNote(cell: string): Reading {
  const reading = /^[[{]/.test(cell) ? asJson(cell) : undefined;
  return reading && "value" in reading ? reading : { value: cell };
}

const SEARCHED_TEXTS = ["must_include", "must_not_include", "must_match", "must_not_match"];

/** A spreadsheet does not show a space at the end of a cell, and the check would look for it. */
export function hasHiddenSpace(column: string, cell: string): boolean {
  return SEARCHED_TEXTS.includes(column) && cell !== cell.trim() && !/^(\[|$)/.test(cell.trim());
}

/** Columns of numbers, times and yes or no are not listed, since the schema reads those from text. */
const READERS: [(cell: string) => Reading, string[]][] = [
  [asJson, ["json_schema", "json_equals", "json_like", "messages", "tools", "settings", "severity"]],
  [asJson, ["vars", "follow_ups", "suggested"]],
  [asList, ["must_include", "must_not_include", "equals", "covers", "must_cite", "allow_flags"]],
  [asPatterns, ["must_match", "must_not_match", "good", "bad"]],
  [asWordOrJson, ["documents", "documents_layout", "images", "response_format", "checks"]],
  [asWordOrJson, ["expect_call", "expect_calls", "call_order", "other_calls", "cite_by"]],
  [(cell) => ({ value: cell.trim() }), ["system_file", "prompt_file"]],
  [asNote, ["meta"]],
];

export function readCell(column: string, cell: string): Reading {
  const [read] = READERS.find(([, columns]) => columns.includes(column)) ?? [];
  return read ? read(cell) : { value: cell };
}
