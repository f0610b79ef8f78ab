import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { loadSuite } from "../../src/cases/suite.js";
import { readJson, readJsonLines } from "../../src/support/files/json.js";
import { parseYaml } from "../../src/support/files/yaml.js";
import { linesOfObjects } from "../../src/support/json-text.js";
import { project } from "../support/cli.js";

const read = (text, holdsText?) => parseYaml("a.yaml", text, holdsText, "exact");
const item = (index) =>
  `  # note\n  - id: 00${index}\n    prompt: |\n      a\n      - b\n    tags: [x, {y: 1}]\n`;
const list = (change = {}) =>
  `cases:\n${Array.from({ length: 300 }, (_, index) => change[index] ?? item(index)).join("")}after: 1\n`;

test("a text of millions of escapes is read", () => {
  const folder = mkdtempSync(join(tmpdir(), "swapgate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const prompt = "a\n".repeat(3_500_000);
  const [path, text] = [join(folder, "a.json"), `\n \n${JSON.stringify({ prompt })}\n\n{}`];
  writeFileSync(path, text.slice(0, -2));
  expect(readJson(path, "").value.prompt === prompt).toBe(true);
  writeFileSync(path, text);
  expect([...readJsonLines(path)].map(({ line, problem }) => problem ?? line)).toEqual([3, 5]);
  expect(linesOfObjects(text, 0)).toEqual([3, 5]);
});

test("long runs of spaces and thousands of calls load", () => {
  // At a quadratic cost, this would pass the time that a test may take.
  const spaces = " ".repeat(1_000_000);
  const calls = Array(20_000).fill({ name: "f" });
  const messages = [
    { role: "assistant", tool_calls: calls },
    ...calls.map(() => ({ role: "tool", content: "" })),
  ];
  const folder = project({
    "a.csv": `id,prompt,vars.a${spaces}b\na,"file://${spaces}\nx"`,
    "b.jsonl": [{ id: "b", prompt: "Q", messages }],
  });
  const options = { customChecks: [], severityNames: [], rules: {}, allowDocuments: [] };
  expect(loadSuite([folder.dir], options).cases[1].messages.at(-1).tool_call_id).toBe("call20000");
});

test("deep YAML is refused, and brackets in text are not", () => {
  for (const opener of ["[", "{a: ", "- "])
    expect(() => read(opener.repeat(500_000))).toThrow("nested deeper");
  const brackets = "[".repeat(1000);
  expect(read(`a: "${brackets}"\nb: |-\n  ${brackets}\n# ${brackets}`).value).toEqual({
    a: brackets,
    b: brackets,
  });
  expect(read(`${"[".repeat(63)}1${"]".repeat(63)}`).value).toHaveLength(1);
});

test("a long list, read in parts, has the values and lines that it has when read whole", () => {
  const text = list({ 70: "  - &a {id: x}\n", 71: "  -\n", 220: "  - {<<: *a, b: 1}\n" });
  const file = read(text);
  expect(file.value).toEqual(parse(text, { merge: true }));
  for (const index of [0, 49, 72, 130, 299]) {
    const line = text.split("\n").indexOf(`  - id: 00${index}`) + 1;
    expect(file.lineOf(["cases", index])).toBe(line);
    expect(file.lineOf(["cases", index, "tags", 1, "z"])).toBe(line + 4);
  }
  const ids = read(text, (keys) => keys.join() === "cases,130,id").value.cases.map((entry) => entry?.id);
  expect(ids.slice(129, 131)).toEqual([129, "00130"]);
});

test("a fault inside a long list names its line", () => {
  expect(() => read(list({ 10: "  - {a: 1, a: 2}\n" }))).toThrow('a.yaml:62: "a" is given twice');
  expect(() => read(list({ 10: "  - a: b: c\n" }))).toThrow("a.yaml:62: ");
});
