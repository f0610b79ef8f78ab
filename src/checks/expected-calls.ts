import { alternativesOf, type ExpectedCall } from "../cases/tools.js";
import type { ToolCall } from "../models/message.js";
import { maximumMatching } from "../support/matching.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";
import { matches, patternDifferences } from "./matchers.js";
import { badArguments } from "./tool-calls.js";

/** Each expectation takes one call of its own, from any step of the turn. */
export const expectedCalls: Check = ({ expect_calls, call_order, other_calls }, _answer, { tool_calls }) => {
  if (!expect_calls) return [];
  const required = expect_calls.filter(({ optional }) => !optional);
  const optional = expect_calls.filter(({ optional }) => optional);
  const partners = maximumMatching([...required, ...optional], tool_calls, fitsCall);
  const left = tool_calls.filter((_, index) => !partners.includes(index));
  // "none" means none, whatever `other_calls` a file or an earlier turn hands down.
  const allowsOthers = other_calls === "allow" && expect_calls.length > 0;

  const findings = required.flatMap((expected, index) =>
    partners[index] === undefined ? unmet(expected, left) : [],
  );
  if (!allowsOthers) findings.push(...left.flatMap((call) => unexpected(call, expect_calls)));
  if (findings.length > 0 || call_order !== "listed" || isInOrder(expect_calls, tool_calls, allowsOthers))
    return findings;
  const [made, listed] = [tool_calls.map(({ name }) => name), expect_calls.map(nameOf)];
  return [
    failure("wrong_order", `The calls came as ${made.join(", ")}, not as listed: ${listed.join(", ")}.`),
  ];
};

export function fitsCall(expected: ExpectedCall, call: ToolCall): boolean {
  return alternativesOf(expected).some(
    ({ name, arguments: pattern = {} }) => name === call.name && matches(pattern, call.arguments),
  );
}

/** Blames the arguments of the closest call that is left, and takes it out of `left`. */
function unmet(expected: ExpectedCall, left: ToolCall[]): Finding[] {
  const [closest] = left
    .flatMap((call) => missesOf(expected, call).map((findings) => ({ call, findings })))
    .sort((a, b) => a.findings.length - b.findings.length);
  if (!closest) return [failure(`missing_call:${nameOf(expected)}`, "The model did not make this call.")];
  left.splice(left.indexOf(closest.call), 1);
  return closest.findings;
}

function unexpected(call: ToolCall, all: readonly ExpectedCall[]): Finding {
  const namesIt = all.some((expected) => missesOf(expected, call).length > 0);
  const reason =
    all.length === 0
      ? "The case expects no call."
      : namesIt
        ? "The case expects no further call to this tool, or none with these arguments."
        : "The case expects no call to this tool.";
  return failure(`unexpected_call:${call.name}`, reason);
}

/** For each alternative that names the call's tool, how the arguments differ. */
function missesOf(expected: ExpectedCall, call: ToolCall): Finding[][] {
  return alternativesOf(expected)
    .filter(({ name }) => name === call.name)
    .map(({ arguments: pattern = {} }) =>
      badArguments(call, (values) => patternDifferences(pattern, values)),
    );
}

/** Follows every way to walk the list, since an optional entry may or may not be the one that a call meets. */
function isInOrder(
  list: readonly ExpectedCall[],
  calls: readonly ToolCall[],
  allowsOthers: boolean,
): boolean {
  const pastOptional = (positions: Iterable<number>): Set<number> => {
    const reached = new Set(positions);
    for (const position of reached) if (list[position]?.optional) reached.add(position + 1);
    return reached;
  };
  let positions = pastOptional([0]);
  for (const call of calls) {
    const advanced = list.flatMap((expected, at) =>
      positions.has(at) && fitsCall(expected, call) ? at + 1 : [],
    );
    positions = pastOptional([...advanced, ...(allowsOthers ? positions : [])]);
  }
  return positions.has(list.length);
}

function nameOf(expected: ExpectedCall): string {
  return [...new Set(alternativesOf(expected).map(({ name }) => name))].join("|");
}
