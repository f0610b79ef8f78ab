import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importChecks } from "../../../src/checks/custom.js";
import { matches } from "../../../src/checks/matchers.js";
import { patternProblems } from "../../../src/checks/matchers-problems.js";
import { judge } from "../../support/checks.js";

const documents = [{ name: "sky.md", text: "Blue." }];

test.each([
  ["cite_by: number", { documents }, "Blue [1].", { cite_by: "number" }],
  ["allow_fence", { json_equals: { a: 1 } }, '```json\n{"a": 1}\n```', { allow_fence: true }],
  ["in this letter case", { must_include: ["blue"] }, "Blue", { must_include: ["Blue"] }],
])("a finding that says %j goes once that is followed", async (remedy, fields, answer, edit) => {
  const [finding] = (await judge(fields, answer)).findings;
  expect(finding.explanation).toContain(remedy);
  expect((await judge({ ...fields, ...edit }, answer)).findings).toEqual([]);
});

test("a pattern that runs away is an error until its nested repeats are gone", async () => {
  const against = (pattern) => judge({ must_not_match: [pattern] }, `${"a".repeat(50)}!`);
  expect(await against("^(a+)+$")).toMatchObject({
    status: "error",
    error: expect.stringContaining("nested repeats"),
  });
  expect((await against("^a+$")).status).toBe("pass");
});

test.each([
  ["{$any: [a, b]}", { $any: "a" }, { $any: ["a", "b"] }, "b"],
  ["list several under $any", { $ignore_case: ["a"] }, { $any: [{ $ignore_case: "a" }] }, "A"],
  ["{$unordered: [a, b]}", { $unordered: "a" }, { $unordered: ["a", "b"] }, ["b", "a"]],
  ["{$near: [42.5, 0.01]}", { $near: 42.5 }, { $near: [42.5, 0.01] }, 42.51],
  ["{force: {$optional: false}}", { $optional: false }, { force: { $optional: false } }, {}],
  ["nest matchers", { k: { $optional: 1, $any: [2] } }, { k: { $optional: { $any: [1, 2] } } }, { k: 2 }],
  ["under $literal", { $ref: "a" }, { $literal: { $ref: "a" } }, { $ref: "a" }],
  ["without $match", { $match: "(" }, "(", "("],
])("a matcher's problem that says %j goes once that is followed", (remedy, broken, mended, value) => {
  expect(patternProblems(broken, [])[0].message).toContain(remedy);
  expect([patternProblems(mended, []), matches(mended, value)]).toEqual([[], true]);
});

test("a check's module loads once it is written as the error says", async () => {
  const folder = mkdtempSync(join(tmpdir(), "swapgate-check-"));
  const load = (name, code) => {
    writeFileSync(join(folder, name), code);
    return importChecks({ own: join(folder, name) });
  };
  const { remedy } = await load("named.mjs", "export const own = () => true;").catch((error) => error);
  const { own } = await load("default.mjs", remedy.replace("Write: ", "").replace("...", "answer === 'a'"));
  expect([own({ answer: "a" }), own({ answer: "b" })]).toEqual([true, false]);
});
