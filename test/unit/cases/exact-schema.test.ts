import { expect, test } from "vitest";
import { schemaErrors } from "../../../src/cases/json-schema.js";
import { parseExactJson } from "../../../src/support/json.js";

const ID = "1234567890123456789";
const NEXT = "1234567890123456788";

test.each([
  [`{"const": ${ID}}`, ID, NEXT],
  ['{"const": 9007199254740992}', "9007199254740992", "9007199254740993"],
  [`{"properties": {"id": {"enum": [${ID}, "x"]}}}`, `{"id": ${ID}}`, `{"id": ${NEXT}}`],
  [`{"$schema": "http://json-schema.org/draft-07/schema#", "enum": [${ID}, ${NEXT}]}`, NEXT, `"${ID}"`],
  [`{"const": {"a": [${ID}], "b": 1}}`, `{"b": 1, "a": [${ID}]}`, `{"b": 1, "a": [${NEXT}]}`],
  [`{"$defs": {"id": {"minimum": ${ID}}}, "items": {"$ref": "#/$defs/id"}}`, `[${ID}]`, `[${ID}, ${NEXT}]`],
  [`{"exclusiveMaximum": ${ID}}`, NEXT, ID],
  ['{"multipleOf": 2}', NEXT, ID],
  ['{"type": "integer"}', "1e400", "1.00000000000000000001"],
  ['{"items": {"type": "integer"}, "uniqueItems": true}', `[${ID}, ${NEXT}]`, `[${ID}, ${ID}]`],
])("the schema %s takes %s and refuses %s", (schema, good, bad) => {
  const errors = (text) => schemaErrors(parseExactJson(schema), parseExactJson(text));
  expect(errors(good)).toEqual([]);
  expect(errors(bad)).toHaveLength(1);
});
