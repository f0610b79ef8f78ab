import { patternProblems } from "../checks/matchers-problems.js";
import type { KeyPath } from "../support/files/yaml.js";
import { isObject, type JsonObject } from "../support/json.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import type { Case } from "./case.js";
import { alternativesOf, type Call, type ExpectedCall, NO_CALL } from "./tools.js";

/** What is wrong with a case's `expect_calls` and its tools' results. */
export function callProblems(testCase: Case): FieldProblem[] {
  const { tools = [], expect_calls = [] } = testCase;
  const names = tools.map(({ name }) => name);
  const malformed = expect_calls.flatMap((expected, index) => {
    const message = flawOf(expected);
    return message ? { keys: ["expect_calls", index], message } : [];
  });
  const unknown = expectedCallsOf(testCase).flatMap(({ keys, name }) => {
    if (tools.length === 0 || names.includes(name)) return [];
    const remedy = name === NO_CALL ? "For no call, write expect_calls: none alone." : suggest(name, names);
    return { keys, message: `"${name}" is unknown. ${remedy}` };
  });
  const unreachable = tools.flatMap(({ results = [] }, index) =>
    results.slice(0, -1).some(({ when = {} }) => Object.keys(when).length === 0)
      ? {
          keys: ["tools", index, "results"],
          message: "a result without `when` fits every call; keep one, last",
        }
      : [],
  );
  const patterns = argumentsOf(testCase).flatMap(({ keys, pattern }) => patternProblems(pattern, keys));
  return [...malformed, ...unknown, ...unreachable, ...patterns];
}

/** An argument that the tool does not declare, which no model will send. */
export function undeclaredArguments(testCase: Case): string[] {
  return argumentsOf(testCase).flatMap(({ keys, name, pattern }) => {
    const declared = testCase.tools?.find((tool) => tool.name === name)?.parameters?.properties;
    if (!isObject(declared)) return [];
    return Object.keys(pattern)
      .filter((key) => !key.startsWith("$") && !Object.hasOwn(declared, key))
      .map((key) => {
        const remedy = suggest(key, Object.keys(declared), "Add it to the tool.");
        return `${keys.join(".")}: ${name} has no parameter "${key}". ${remedy}`;
      });
  });
}

function flawOf({ name, arguments: given, any_of }: ExpectedCall): string | undefined {
  if (!any_of) return name === undefined ? "needs a name, or any_of with a list of calls" : undefined;
  if (name !== undefined || given) return "has any_of, so move its name and arguments into that list";
  return any_of.length === 0 ? "has an empty any_of; list the calls to accept" : undefined;
}

function expectedCallsOf({ expect_calls = [] }: Case): (Call & { keys: KeyPath })[] {
  return expect_calls.flatMap((expected, index) =>
    alternativesOf(expected).map((call, choice) => ({
      ...call,
      keys: ["expect_calls", index, ...(expected.name === undefined ? ["any_of", choice] : [])],
    })),
  );
}

function argumentsOf(testCase: Case): { keys: KeyPath; name: string; pattern: JsonObject }[] {
  return [
    ...expectedCallsOf(testCase).map(({ keys, name, arguments: pattern = {} }) => ({
      keys: [...keys, "arguments"],
      name,
      pattern,
    })),
    ...(testCase.tools ?? []).flatMap(({ name, results = [] }, tool) =>
      results.map(({ when: pattern = {} }, index) => ({
        keys: ["tools", tool, "results", index, "when"],
        name,
        pattern,
      })),
    ),
  ];
}
