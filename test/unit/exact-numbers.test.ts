import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { ExactNumber } from "../../src/support/exact-number.js";
import { parseYaml } from "../../src/support/files/yaml.js";
import { exactNumberTags } from "../../src/support/files/yaml-parse.js";
import { sha256OfJson } from "../../src/support/hash.js";
import { parseExactJson, stringifyJson } from "../../src/support/json.js";

const ID = "1234567890123456789";
const NEXT = "1234567890123456788";
const fromYaml = (text) => parseYaml("a.yaml", text, undefined, "exact").value;

test("a whole number of any length comes back from JSON and YAML with every digit", () => {
  const property = fc.property(fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n }), (number) => {
    const value = parseExactJson(`{"n":${number}}`);
    expect(fromYaml(`n: ${number}`)).toStrictEqual(value);
    expect(parseExactJson(stringifyJson(value, 2))).toStrictEqual(value);
    expect(fromYaml(stringify(value, { customTags: exactNumberTags }))).toStrictEqual(value);
    expect(sha256OfJson(value)).not.toBe(sha256OfJson(parseExactJson(`{"n":${number + 1n}}`)));
    expect(sha256OfJson(value)).not.toBe(sha256OfJson({ n: String(number) }));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("what a double holds is read and written as before, also beside a long number", () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 3 }), (value) => {
    const text = JSON.stringify(value);
    expect(parseExactJson(text)).toEqual(JSON.parse(text));
    expect(stringifyJson(parseExactJson(`[${text},${ID}]`))).toBe(`[${text},${ID}]`);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  const plain = "[1.50000000000000000, 1e21, 100000000000000000000, 0x20000000000000, 0.30000000000000004]";
  expect(fromYaml(plain)).toEqual(parse(plain));
});

test("odd keys keep their meaning beside a long number", () => {
  const text = `{"__proto__":{"a":1},"isLosslessNumber":true,"digits":"1","id":${ID}}`;
  expect(stringifyJson(parseExactJson(text))).toBe(text);
  expect(parseExactJson(`{"id": ${NEXT}, "id": ${ID}}`)).toStrictEqual({ id: new ExactNumber(ID) });
  expect(fromYaml(`{${ID}: a, ${NEXT}: b}`)).toEqual({ [ID]: "a", [NEXT]: "b" });
});
