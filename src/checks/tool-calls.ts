import { NO_CALL } from "../cases/coherence.js";
import type { ToolCall } from "../models/message.js";
import type { Tool } from "../models/model.js";
import { isObject, nestsDeeperThan } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";
import { differences, schemaFindings } from "./json.js";

export const toolCalls: Check = ({ tools = [], expect_call }, _answer, { tool_calls: calls }) => {
  const expected = typeof expect_call === "string" ? { name: expect_call } : expect_call;
  const findings = calls.flatMap((call, index) => {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool)
      return failure(`unexpected_call:${call.name}`, "The model called a tool that it was not given.");
    if (
      expected &&
      (call.name !== expected.name || calls.findIndex(({ name }) => name === call.name) < index)
    ) {
      const wanted = expected.name === NO_CALL ? "no call" : `one call to ${expected.name}`;
      return failure(`unexpected_call:${call.name}`, `The case expects ${wanted}.`);
    }
    return argumentFindings(call, tool, expected?.arguments);
  });
  if (!expected || expected.name === NO_CALL || calls.some(({ name }) => name === expected.name))
    return findings;
  return [failure(`missing_call:${expected.name}`, "The model did not call this tool."), ...findings];
};

function argumentFindings(call: ToolCall, { parameters = {} }: Tool, expected: unknown = {}): Finding[] {
  const code = `bad_arguments:${call.name}`;
  if (!isObject(call.arguments) || nestsDeeperThan(call.arguments, LIMITS.nesting)) {
    return [failure(code, "The arguments are not a JSON object.")];
  }
  const problems = [...schemaFindings(parameters, call.arguments), ...differences(expected, call.arguments)];
  return problems.map((problem) => failure(code, `${problem.code}: ${problem.explanation}`));
}
