import fc from "fast-check";
import { expect, test } from "vitest";
import { differenceOf } from "../../../src/report/html/difference.js";
import { CaseLinks } from "../../../src/report/html/links.js";
import { shortNames } from "../../../src/report/names.js";

test("short names fit, differ, and leave a name that fits alone", () => {
  const name = fc
    .array(fc.constantFrom("model-", "8B", "😀", "-instruct-v0.1", "a"), { maxLength: 14 })
    .map((parts) => parts.join(""));
  const property = fc.property(
    fc.uniqueArray(name, { maxLength: 30 }),
    fc.integer({ min: 16, max: 40 }),
    (names, length) => {
      const short = shortNames(names, length);
      expect(new Set(short.values()).size).toBe(names.length);
      for (const [whole, text] of short) {
        expect([...text].length).toBeLessThanOrEqual(length);
        if ([...whole].length <= length) expect(text).toBe(whole);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test("short names keep each part in which they differ", () => {
  const names = ["8B", "70B"].flatMap((size) =>
    ["Q4_K_M", "Q8_0"].map(
      (quant) => `hf.co/some-org/Some-Long-Model-${size}-Instruct-Abliterated-GGUF:${quant}`,
    ),
  );
  const told = [...shortNames(names, 26)].map(([name, text]) =>
    [/\d+B/, /Q\d\w+/].every((part) => text.includes(name.match(part)[0])),
  );
  expect(told).toEqual([true, true, true, true]);
});

test.each([
  ["Pay 1,250.00 by Friday.", "Pay 1,250.50 by next Friday.", ["1,250.00"], ["1,250.50", "next"]],
  ["Yes", "No", ["Yes"], ["No"]],
  ['{"a": 1}', '{"a":1}', ['{"a": 1}'], ['{"a":1}']],
  ["首都は東京です", "首都は京都です", ["東"], ["都"]],
  [
    `Same. ${"a ".repeat(99)}end. Same again.`,
    `Same. ${"b ".repeat(99)}end. Same again.`,
    [`${"a ".repeat(99)}end.`],
    [`${"b ".repeat(99)}end.`],
  ],
  ["one two three four five six", "quite another answer in every word", undefined, undefined],
])("marks what differs: %#", (before, after, removed, added) => {
  const difference = differenceOf(before, after);
  expect(difference?.before.map((span) => before.slice(...span))).toEqual(removed);
  expect(difference?.after.map((span) => after.slice(...span))).toEqual(added);
});

test("links an id, and no word or count that only looks like one", () => {
  const links = new CaseLinks(["1", "case", "rent", "a-1", "a-10", "two words"]);
  const linked = (text) =>
    links
      .in(text)
      .map((part) => (typeof part === "string" ? part : `[${part.children}]`))
      .join("");
  expect(linked("1 critical case failed: rent, 1 and 2 more")).toBe(
    "1 critical case failed: [rent], [1] and 2 more",
  );
  expect(linked("That rests on a-10 alone, not a-1.5, runs/a-1 or two words.")).toBe(
    "That rests on [a-10] alone, not a-1.5, runs/a-1 or [two words].",
  );
});
