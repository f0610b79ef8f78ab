import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";

const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=256" };
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const aliasBomb = Array.from(
  { length: 12 },
  (_, n) => `    l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`,
).join("\n");

test.each([
  [
    "nesting in JSON Lines",
    "a.jsonl",
    `{"id":"a","prompt":"x","meta":${nested(100_000)}}`,
    /limit of 64 levels/,
  ],
  ["nesting in JSON", "a.json", nested(10_000_000), /limit of 64 levels/],
  ["nesting in YAML", "a.yaml", `- { id: a, prompt: x, meta: ${nested(100_000)} }`, /limit of 64 levels/],
  ["nesting in a CSV cell", "a.csv", `id,prompt,json_equals\na,x,${nested(100_000)}`, /limit of 64 levels/],
  ["YAML aliases", "a.yaml", `- id: a\n  prompt: x\n  meta:\n    l0: &l0 x\n${aliasBomb}`, /aliases/],
  ["a YAML alias to itself", "a.yaml", "- &a { id: a, prompt: x, meta: *a }", /aliases/],
  ["the size of a YAML file", "a.yaml", "- a\n".repeat(1_100_000), /limit of 4 MB/],
  ["the values in a YAML file", "a.yaml", `[${"a,".repeat(1_900_000)}]`, /500,000 lines and commas/],
  ["the values in a JSON file", "a.json", `[${"{},".repeat(10_000_000)}]`, /2,000,000 values/],
  ["the rows of a table", "a.csv", `id,prompt\n${"a,b\n".repeat(2_000_000)}`, /500,000 rows/],
  ["the cells of a table", "a.csv", `id,prompt\n${",".repeat(40_000_000)}`, /5,000,000 cells/],
  ["the number of cases", "a.jsonl", "{}\n".repeat(100_001), /limit of 100,000 cases/],
])("%s past the limit is refused under a small heap", async (_what, name, content, message) => {
  const { code, stderr } = await project({ [name]: content }).run(["validate", name], SMALL_HEAP);
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

const promptfoo = (tests) => `prompts: ["{{a}}"]\ntests: ${tests}\n`;
const choices = JSON.stringify([..."abcdefghij"]);

test.each([
  ["the values in a record", { log: `[{"a":[${"{},".repeat(10_000_000)}{}]}]` }, /2,000,000 values/],
  [
    "a file of tests",
    { log: promptfoo("file://t.yaml"), "t.yaml": "- a\n".repeat(3_000_000) },
    /limit of 4 MB/,
  ],
  [
    "the combinations of variables",
    { log: promptfoo(`[{vars: {${[..."abcdefghi"].map((name) => `${name}: ${choices}`)}}}]`) },
    /100,000 cases/,
  ],
])("import refuses %s past the limit under a small heap", async (_what, files, message) => {
  const { code, stderr } = await project(files).run(["import", "log"], SMALL_HEAP);
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

test("a long text beside a long number, and millions of blank lines, are read under a small heap", async () => {
  const folder = project({
    "cases/a.jsonl": `{"id":"a","prompt":"${"x".repeat(20_000_000)}","number":12345678901234567890}`,
    "cases/b.csv": `id,prompt\n${"\n".repeat(5_000_000)}b,x\n`,
  });
  expect((await folder.run(["validate", "--json"], SMALL_HEAP)).json().cases).toBe(2);
});

test("a long list in YAML needs no syntax tree of the whole file", async () => {
  const cases = Array.from({ length: 20_000 }, (_, id) => `- id: c${id}\n  prompt: Say ${id}\n  equals: x\n`);
  const heap = { NODE_OPTIONS: "--max-old-space-size=80" };
  const { json } = await project({ "a.yaml": cases.join("") }).run(["validate", "a.yaml", "--json"], heap);
  expect(json().cases).toBe(20_000);
});

test("a file past the size limit is refused unread", async () => {
  const folder = project({ "a.jsonl": "" });
  truncateSync(folder.path("a.jsonl"), 2 ** 33);
  expect(await folder.run(["validate", "a.jsonl"], SMALL_HEAP)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("limit of 64 MB"),
  });
});

test("one anchor may serve thousands of cases", async () => {
  const cases = Array.from(
    { length: 2000 },
    (_, id) => `- { id: ${id}, prompt: x, must_include: ${id ? "*words" : "&words [a, b]"} }`,
  );
  const { json } = await project({ "a.yaml": cases.join("\n") }).run(
    ["validate", "a.yaml", "--json"],
    SMALL_HEAP,
  );
  expect(json().cases).toBe(2000);
});
