import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openProject } from "../../../src/config/project.js";
import { judgeExample } from "../../../src/evals/gate/examples.js";
import { project } from "../../support/cli.js";
import { describeWith, SHARED_DATA } from "../../support/needs.js";

async function judgeOf(cases) {
  const folder = project({ "a.jsonl": cases });
  const { suite, checker } = await openProject({ cases: [folder.path("a.jsonl")] }, {});
  return (index, calls) => judgeExample(checker, suite.cases[index], { calls, answer: "Done." });
}

const a = (x) => ({ name: "a", arguments: { x } });
const b = { name: "b" };
const maybe = (call) => ({ ...call, optional: true });
const LISTED = { call_order: "listed" };
const ALLOW = { other_calls: "allow" };

test.each([
  ["a loose entry leaves a strict one its call", { expect_calls: ["a", a(1)] }, [a(1), a(2)], []],
  ["an optional entry yields to a required one", { expect_calls: [maybe(a(1)), "a"] }, [a(1)], []],
  ["one call does not meet two entries", { expect_calls: ["a", "a"] }, [a(1)], ["missing_call:a"]],
  ["a repeated call", { expect_calls: "a" }, [a(1), a(1)], ["unexpected_call:a"]],
  ["a further call, allowed", { expect_calls: "a", ...ALLOW }, [b, a(1)], []],
  [
    "a tool that was not given",
    { expect_calls: "a", ...ALLOW },
    [a(1), { name: "c" }],
    ["unexpected_call:c"],
  ],
  ["a wrong argument", { expect_calls: a(1) }, [a("1")], ["bad_arguments:a"]],
  ["one of several", { expect_calls: { any_of: [a(1), "b"] } }, [b], []],
  ["none of several", { expect_calls: { any_of: [a(1), "b"] } }, [], ["missing_call:a|b"]],
  ["none", { expect_calls: "none", ...ALLOW }, [b], ["unexpected_call:b"]],
  ["any order", { expect_calls: ["a", "b"] }, [b, a(1)], []],
  ["the wrong order", { expect_calls: ["a", "b"], ...LISTED }, [b, a(1)], ["wrong_order"]],
  ["an optional call left out", { expect_calls: [maybe(a(1)), "b", "a"], ...LISTED }, [b, a(1)], []],
  ["an optional call too late", { expect_calls: [maybe(b), "a"], ...LISTED }, [a(1), b], ["wrong_order"]],
  ["in order, with gaps", { expect_calls: ["a", "b"], ...LISTED, ...ALLOW }, [b, a(1), a(2), b], []],
])("expect_calls: %s", async (_name, fields, calls, failures) => {
  const judge = await judgeOf([{ id: "x", prompt: "Go", tools: [{ name: "a" }, b], ...fields }]);
  expect((await judge(0, calls)).failures).toEqual(failures);
});

describeWith(["shared"], "the Berkeley Function Calling Leaderboard", () => {
  const rows = (name) =>
    readFileSync(join(SHARED_DATA, "traffic/bfcl", `${name}.jsonl`), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const isMap = (value) => value?.constructor === Object;
  const mapValues = (object, change) =>
    Object.fromEntries(
      Object.entries(object).flatMap(([key, value]) => change(value).map((to) => [key, to])),
    );

  const TYPES = { dict: "object", float: "number", tuple: "array", any: undefined };
  const schemaOf = ({ type, properties, items, optional, ...rest }) => ({
    ...rest,
    type: type in TYPES ? TYPES[type] : type,
    properties: properties && mapValues(properties, (inner) => [schemaOf(inner)]),
    items: items && schemaOf(items),
  });

  // Each key of an accepted answer lists its values, and "" among them lets it be left out.
  const filled = (values) => values.filter((value) => value !== "" && value !== null);
  const nested = (value, change) =>
    Array.isArray(value) ? value.map((item) => nested(item, change)) : isMap(value) ? change(value) : value;
  const patternOf = (accepted) =>
    mapValues(accepted, (values) => {
      const any = { $any: values.map((value) => nested(value, patternOf)) };
      return [values.includes("") ? { $optional: any } : any];
    });
  const fullest = (accepted) =>
    mapValues(accepted, (values) =>
      filled(values)
        .slice(0, 1)
        .map((v) => nested(v, fullest)),
    );
  const barest = (accepted, required = []) => ({
    ...mapValues(accepted, (values) =>
      values.includes("")
        ? []
        : filled(values)
            .slice(-1)
            .map((v) => nested(v, barest)),
    ),
    ...Object.fromEntries(
      Object.entries(fullest(accepted)).filter(
        ([key]) => required.includes(key) && accepted[key].includes(""),
      ),
    ),
  });
  // Of the same type, so that the tool's schema is not what catches it.
  const wrong = (value, accepted) => {
    if (typeof value === "boolean") return accepted.includes(!value) ? "neither" : !value;
    if (typeof value === "number") return value * 3 + 7919;
    if (typeof value === "string") return `${value} x`;
    return Array.isArray(value) ? [...value, ...value, value[0] ?? 0] : {};
  };

  test("200 cases pass with accepted answers, and fail with a call dropped, added or given a wrong argument", async () => {
    const tests = ["simple_python", "parallel", "multiple", "irrelevance"].flatMap((name) => {
      const answers = name === "irrelevance" ? [] : rows(`${name}.answers`);
      return rows(name).map((row) => ({
        ...row,
        truth: (answers.find(({ id }) => id === row.id)?.ground_truth ?? []).flatMap(Object.entries),
      }));
    });
    expect(tests).toHaveLength(200);
    const judge = await judgeOf(
      tests.map(({ id, question, function: tools, truth }) => ({
        id,
        messages: question[0],
        tools: tools.map((tool) => ({ ...tool, parameters: schemaOf(tool.parameters) })),
        expect_calls: truth.map(([name, accepted]) => ({ name, arguments: patternOf(accepted) })),
      })),
    );

    const misjudged = [];
    for (const [index, { id, function: tools, truth }] of tests.entries()) {
      const requiredBy = (name) => tools.find((tool) => tool.name === name).parameters.required;
      const calls = truth.map(([name, accepted]) => ({ name, arguments: fullest(accepted) }));
      const others = truth.map(([name, accepted]) => ({
        name,
        arguments: barest(accepted, requiredBy(name)),
      }));
      const bad = [
        [...calls, calls[0] ?? { name: tools[0].name }],
        ...calls.map((_, at) => calls.toSpliced(at, 1)),
        ...calls.flatMap((call, at) =>
          Object.entries(call.arguments).map(([key, value]) =>
            calls.with(at, {
              ...call,
              arguments: { ...call.arguments, [key]: wrong(value, truth[at][1][key]) },
            }),
          ),
        ),
      ];
      for (const answer of [calls, others.toReversed(), ...bad]) {
        const { status, findings } = await judge(index, answer);
        if (status !== (bad.includes(answer) ? "fail" : "pass"))
          misjudged.push(`${id} ${JSON.stringify(answer)} ${findings[0]?.explanation}`);
      }
    }
    // One accepted spelling breaks the enum of its own tool, which an app would refuse too.
    expect(misjudged).toEqual([expect.stringMatching(/^multiple_76 .*"bronze".* allowed values/)]);
  });
});
