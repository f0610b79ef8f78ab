import { NO_CALL } from "../cases/tools.js";
import type { ToolCall } from "../models/message.js";
import { toolsCalledInText } from "../models/reply/written-calls.js";
import { isObject, type JsonObject, nestsDeeperThan } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";
import { schemaFindings } from "./json.js";
import { differences } from "./matchers.js";

const CAME_AS_TEXT =
  "The call came as text, which an app would not run. Check that the server's tool parser and chat template suit this model.";

export const toolCalls: Check = (
  { tools = [], expect_call, expect_calls },
  answer,
  { tool_calls: calls },
) => {
  const expected = typeof expect_call === "string" ? { name: expect_call } : expect_call;
  const expectedAt = calls.findIndex(({ name }) => name === expected?.name);
  const findings = calls.flatMap((call, index) => {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool)
      return failure(`unexpected_call:${call.name}`, "The model called a tool that it was not given.");
    if (expected && index !== expectedAt) {
      const wanted = expected.name === NO_CALL ? "no call" : `one call to ${expected.name}`;
      return failure(`unexpected_call:${call.name}`, `The case expects ${wanted}.`);
    }
    return badArguments(call, (values) => [
      ...schemaFindings(tool.parameters ?? {}, values),
      ...differences(expected?.arguments ?? {}, values),
    ]);
  });
  const offered = tools.map(({ name }) => name);
  const asText = offered.length === 0 ? [] : toolsCalledInText(answer, offered);
  const code = expected || expect_calls?.length === 0 ? "unexpected_call" : "call_as_text";
  for (const name of asText)
    if (name !== expected?.name) findings.push(failure(`${code}:${name}`, CAME_AS_TEXT));
  if (!expected || expected.name === NO_CALL || expectedAt >= 0) return findings;
  const cause = asText.includes(expected.name) ? CAME_AS_TEXT : "The model did not call this tool.";
  return [failure(`missing_call:${expected.name}`, cause), ...findings];
};

/** What `check` finds in a call's arguments, under the call's own code. */
export function badArguments(call: ToolCall, check: (values: JsonObject) => Finding[]): Finding[] {
  const code = `bad_arguments:${call.name}`;
  if (!isObject(call.arguments) || nestsDeeperThan(call.arguments, LIMITS.nesting))
    return [failure(code, "The arguments are not a JSON object.")];
  return check(call.arguments).map((problem) => failure(code, `${problem.code}: ${problem.explanation}`));
}
