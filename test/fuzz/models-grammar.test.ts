import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
// The package's entry loads the whole engine. This is the part that writes a grammar.
import { getGbnfGrammarForGbnfJsonSchema } from "../../node_modules/node-llama-cpp/dist/utils/gbnfJson/getGbnfGrammarForGbnfJsonSchema.js";
import { grammarFor } from "../../src/models/embedded/child/grammar.js";
import { seededIndices } from "../../src/stats/random.js";
import { fuzzing } from "../support/fuzz.js";
import { oddWords } from "../support/mutations.js";

const LLAMA = {
  createGrammarForJsonSchema: async (schema) => ({ grammar: getGbnfGrammarForGbnfJsonSchema(schema) }),
  createGrammar: async ({ grammar }) => grammar,
};
const TOKEN = /"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]|\{[\d,]+\}|[\w-]+|\S/g;
/** The binding lets an integer have any exponent, even a negative one. */
const EXPONENT = ' ([eE] [-+]? ("0" | [1-9] [0-9]{0,15}))?';
const REPEATS = { "?": [0, 1], "*": [0, 2], "+": [1, 2] };

/** A text that the grammar allows. `below(n)` chooses among n ways. */
function sampleOf(grammar, below) {
  const rules = new Map(
    grammar
      .replaceAll(EXPONENT, "")
      .split("\n")
      .map((line) => line.split(" ::= ")),
  );
  const expand = (name, depth) => alternatives(rules.get(name).match(TOKEN))(depth + 1);

  function alternatives(tokens) {
    const ways = [[]];
    for (let token = tokens.shift(); token !== undefined && token !== ")"; token = tokens.shift()) {
      const way = ways.at(-1);
      if (token === "|") ways.push([]);
      else if (/^[?*+{]/.test(token)) way.push(repeated(way.pop(), token));
      else way.push(token === "(" ? alternatives(tokens) : (depth) => atom(token, depth));
    }
    return (depth) => ways[below(ways.length)].map((part) => part(depth)).join("");
  }

  function repeated(part, token) {
    const [least, most = token.includes(",") ? least + 2 : least] =
      REPEATS[token] ?? token.match(/\d+/g).map(Number);
    const count = (depth) => least + (depth > 8 ? 0 : below(Math.min(most - least, 2) + 1));
    return (depth) => Array.from({ length: count(depth) }, () => part(depth)).join("");
  }

  function atom(token, depth) {
    if (token.startsWith('"')) return JSON.parse(token);
    if (!token.startsWith("[")) return expand(token, depth);
    const allowed = [...' \n\t-/012n"'].filter((character) => new RegExp(token).test(character));
    return allowed[below(allowed.length)];
  }

  return expand("root", 0);
}

const leaves = fc.oneof(
  fc.constantFrom(
    {},
    true,
    { type: "integer" },
    { type: ["boolean", "null"] },
    { type: "string", format: "email" },
    { type: "string", minLength: 1, maxLength: 2 },
    { $ref: "#/$defs/flag" },
  ),
  oddWords.map((word) => ({ const: word })),
  fc.uniqueArray(fc.oneof(oddWords, fc.nat(3)), { minLength: 1 }).map((values) => ({ enum: values })),
);

/** Schemas with only the keywords that the engine is said to enforce. */
const schemas = fc.letrec((tie) => {
  const inner = tie("schema");
  const few = fc.array(inner, { minLength: 1, maxLength: 2 });
  const keys = { requiredKeys: [], noNullPrototype: true };
  const object = fc.record(
    {
      type: fc.constant("object"),
      properties: fc.dictionary(oddWords, inner, { maxKeys: 2, noNullPrototype: true }),
      required: fc.uniqueArray(oddWords, { maxLength: 2 }),
    },
    keys,
  );
  const withChoices = (type) => (ways) => ({ type, anyOf: ways });
  return {
    schema: fc.oneof(
      { maxDepth: 2 },
      leaves,
      object,
      inner.map((items) => ({ type: "array", items, minItems: 1, maxItems: 2 })),
      inner.map((additionalProperties) => ({ type: "object", additionalProperties })),
      inner.map((additionalProperties) => ({ required: ["a"], additionalProperties })),
      few.map((prefixItems) => ({ type: "array", prefixItems, items: false })),
      few.map((anyOf) => ({ anyOf })),
      inner.map((only) => ({ allOf: [only] })),
      fc
        .tuple(inner, inner)
        .map(([a, b]) => ({ properties: { a }, allOf: [{ properties: { b }, required: ["b"] }] })),
      fc.array(object, { minLength: 1, maxLength: 2 }).map(withChoices("object")),
      inner.map((items) => [{ items }]).map(withChoices("array")),
      fc.constant({ type: "object", properties: { a: { type: "null" } }, oneOf: [{ required: ["a", "b"] }] }),
    ),
  };
}).schema;

test("whatever the embedded engine's grammar allows, Ajv accepts", async () => {
  const ajv = new Ajv2020({
    strict: false,
    validateFormats: false,
    ownProperties: true,
    meta: false,
    validateSchema: false,
  });
  const property = fc.asyncProperty(schemas, fc.nat(), async (inner, seed) => {
    const schema = { properties: { a: inner }, $defs: { flag: { type: "boolean" } } };
    const [grammar, validate, below] = [
      await grammarFor(LLAMA, schema),
      ajv.compile(schema),
      seededIndices(seed),
    ];
    ajv.removeSchema(schema);
    for (const text of Array.from({ length: 3 }, () => sampleOf(grammar, below)))
      expect(validate(JSON.parse(text)), text).toBe(true);
  });
  await fc.assert(property, fuzzing(40));
});
