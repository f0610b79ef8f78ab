import type { Case } from "../cases/case.js";
import { EXPECTATION_FIELDS } from "../cases/check-fields.js";
import { alternativesOf } from "../cases/tools.js";
import { isObject } from "../support/json.js";

const FORM_FIELDS = ["json_schema", "max_words", "max_sentences", "max_lines"];
/** Keywords with which a schema can demand a particular value. */
const VALUE_KEYWORD = /^(const|pattern|contains|(exclusiveM|m)(in|ax)imum)$/;

/**
 * Whether an answer of the right shape and length passes, whatever it says. In doubt it is false: a tool's name
 * counts as form only where `import` took it from a stored answer, since a person who writes one means the choice.
 */
export function checksOnlyForm(testCase: Case): boolean {
  const { kind, documents = [], cite_by, follow_ups = [], tools = [], meta } = testCase;
  if (kind === "command" || follow_ups.length > 0 || (documents.length > 0 && cite_by !== "none"))
    return false;
  if (demandsValue([testCase.json_schema, testCase.response_format])) return false;
  const isDerived = isObject(meta) && Array.isArray(meta.answers) && typeof meta.group === "string";
  const calls = testCase.expect_calls?.flatMap(alternativesOf) ?? [];
  const namesOnly =
    isDerived && tools.length > 0 && calls.length > 0 && calls.every((call) => !call.arguments);
  return EXPECTATION_FIELDS.every((field) => {
    const value = testCase[field];
    if (value === undefined || FORM_FIELDS.includes(field)) return true;
    return field === "expect_calls" ? namesOnly : value === false && /^(grounded|must_abstain)$/.test(field);
  });
}

function demandsValue(schema: unknown): boolean {
  if (Array.isArray(schema)) return schema.some(demandsValue);
  if (!isObject(schema)) return false;
  if (Array.isArray(schema.enum) && schema.enum.length === 1) return true;
  return Object.entries(schema).some(([key, value]) => VALUE_KEYWORD.test(key) || demandsValue(value));
}
