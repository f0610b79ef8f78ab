import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { differences, matches, patternDifferences } from "../../../src/checks/matchers.js";
import { patternProblems } from "../../../src/checks/matchers-problems.js";
import { parseExactJson } from "../../../src/support/json.js";
import { maximumMatching } from "../../../src/support/matching.js";

describe("matchers", () => {
  it.each([
    ['{"$any": ["a", {"$match": "^b"}]}', ['"a"', '"bc"'], ['"c"', '["a"]', "null"]],
    ['{"k": {"$optional": false}}', ["{}", '{"k": false, "x": 1}'], ['{"k": true}', '{"k": null}', "[]"]],
    ['{"toString": {"$optional": {"$any": [1, 2]}}}', ["{}", '{"toString": 2}'], ['{"toString": 3}']],
    ['{"$match": "(?i)^\\\\d+x$"}', ['"12X"'], ['"x12x"', "12", '["1x"]']],
    ['{"$ignore_case": "Straße é"}', ['"STRASSE É"', '"straße e\\u0301"'], ['"Straße e"', '" Straße é"']],
    ['{"$unordered": [{"$any": ["a", "b"]}, "a"]}', ['["a", "b"]', '["a", "a"]'], ['["b", "b"]', '["a"]']],
    ['{"$unordered": ["a", "a", "b"]}', ['["b", "a", "a"]'], ['["a", "b", "b"]', '["a", "a", "b", "c"]']],
    ['{"$near": [42.5, 0.01]}', ["42.51", "42.49"], ["42.510000000000000001", '"42.5"', "1e999999999"]],
    ['{"$near": [9007199254740993, 1]}', ["9007199254740992", "9007199254740994"], ["9007199254740995"]],
    ['{"$literal": {"$match": "a"}}', ['{"$match": "a"}'], ['"a"']],
    [
      "[1234567890123456789]",
      ["[1234567890123456789.0]", "[1.234567890123456789e18]"],
      ["[1234567890123456788]"],
    ],
    ["9007199254740992", ["9007199254740992"], ["9007199254740993", '"9007199254740992"']],
    ["{}", ['{"a": 1}'], ["1234567890123456789"]],
  ])("%s", (written, accepted, refused) => {
    const pattern = parseExactJson(written);
    expect(patternProblems(pattern, [])).toEqual([]);
    const fits = (text) => matches(pattern, parseExactJson(text));
    expect([...accepted, ...refused].filter(fits)).toEqual(accepted);
  });

  it("lists each difference with its path", () => {
    const pattern = { a: { b: { $near: [1, 0.5] } }, c: { $any: [1] }, d: { $unordered: [1, 2] } };
    const found = patternDifferences(pattern, { a: { b: 2 }, d: [2, 3] });
    expect(found.map(({ code, explanation }) => `${code} ${explanation}`)).toEqual([
      "wrong_value:/a/b Expected 1 ± 0.5, found 2.",
      'missing_key:c The JSON has no key "c".',
      "wrong_value:/d Expected an item for 1, found [2,3].",
    ]);
  });

  it("are plain data where values are compared as they stand", () => {
    expect(differences({ $match: "a" }, { $match: "a" })).toEqual([]);
    expect(differences({ k: { $optional: 1 } }, {})).toHaveLength(1);
  });

  it.each([
    [{ a: { $mach: "x" } }, "a.$mach", 'Did you mean "$match"?'],
    [{ $any: [] }, "$any", "{$any: [a, b]}"],
    [{ $any: [1], b: 2 }, "", "only key"],
    [{ a: [{ $optional: 1 }] }, "a.0", "directly under a key"],
    [{ a: { $any: [{ $match: "(" }] } }, "a.$any.0.$match", "Mend the pattern"],
    [{ $near: [1, -1] }, "$near", "0 or more"],
    [{ $ignore_case: ["a"] }, "$ignore_case", "under $any"],
    [{ $unordered: "a" }, "$unordered", "list the items"],
  ])("refuses %j", (pattern, keys, remedy) => {
    const problems = patternProblems(pattern, []).map((problem) => [problem.keys.join("."), problem.message]);
    expect(problems).toEqual([[keys, expect.stringContaining(remedy)]]);
  });
});

it("pairs as many items as trying every pairing does", () => {
  const most = (rows, used = []) =>
    rows.length === 0
      ? 0
      : Math.max(
          most(rows.slice(1), used),
          ...rows[0].filter((to) => !used.includes(to)).map((to) => 1 + most(rows.slice(1), [...used, to])),
        );
  const graphs = fc.array(fc.subarray([0, 1, 2, 3, 4]), { maxLength: 5 });
  const property = fc.property(graphs, (rows) => {
    const partners = maximumMatching(rows, [0, 1, 2, 3, 4], (row, to) => row.includes(to));
    expect(partners.every((to, from) => to === undefined || rows[from].includes(to))).toBe(true);
    expect(new Set(partners.filter((to) => to !== undefined)).size).toBe(most(rows));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
