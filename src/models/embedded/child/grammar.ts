import type { GbnfJsonSchema, Llama, LlamaGrammar } from "node-llama-cpp";
import { messageOf } from "../../../support/errors.js";
import { isObject, type JsonObject, mapMembers, objectOf } from "../../../support/json.js";
import { ModelError } from "../../model.js";

const ANY_OBJECT = { type: "object", additionalProperties: true };
const ANY_VALUE = {
  oneOf: [{ type: ["string", "number", "boolean", "null"] }, { type: "array" }, ANY_OBJECT],
};
/** The binding ends its grammars with blank lines, for its own chat loop to stop at. */
const TRAILER = String.raw` "\n\n\n\n" [\n]*`;

export async function grammarFor(llama: Llama, format: "json" | JsonObject): Promise<LlamaGrammar> {
  try {
    const schema = format === "json" ? ANY_OBJECT : explicit(format);
    const { grammar } = await llama.createGrammarForJsonSchema<GbnfJsonSchema>(schema as GbnfJsonSchema);
    return await llama.createGrammar({ grammar: grammar.replace(TRAILER, "") });
  } catch (error) {
    throw new ModelError(
      "rejected",
      `The embedded engine cannot constrain output to this schema: ${messageOf(error)}`,
      "Simplify the schema, or serve the model with llama-server.",
    );
  }
}

/** The binding forces `null` wherever a schema names no type, so this adds one everywhere. */
function explicit(schema: unknown): JsonObject {
  if (!isObject(schema)) return ANY_VALUE;
  const $defs = mapMembers({ ...objectOf(schema.definitions), ...objectOf(schema.$defs) }, explicit);
  return { ...shapeOf(schema), $defs };
}

function shapeOf({ allOf, anyOf, oneOf, ...schema }: JsonObject): JsonObject {
  const { $ref, type, properties, required, items, prefixItems } = schema;
  if (typeof $ref === "string") return { $ref: $ref.replace("#/definitions/", "#/$defs/") };
  if ("const" in schema || schema.enum) return schema;
  if (Array.isArray(allOf)) return shapeOf(allOf.reduce(merged, { ...schema, anyOf, oneOf }));
  const choices = anyOf ?? oneOf ?? (Array.isArray(type) && type.map((one: unknown) => ({ type: one })));
  if (Array.isArray(choices)) return { oneOf: choices.map((choice) => explicit(merged(schema, choice))) };
  if (type === "object" || (!type && (properties || required))) return objectShape(schema);
  if (type === "array" || (!type && (items || prefixItems))) return arrayShape(schema);
  const knownFormat = ["date", "time", "date-time"].includes(String(schema.format));
  return type ? { ...schema, format: knownFormat ? schema.format : undefined } : ANY_VALUE;
}

/** One schema with the keywords of both. Where both have a keyword or a property, that of `part` holds. */
function merged({ $defs, definitions, ...schema }: JsonObject, part: unknown): JsonObject {
  const other = objectOf(part);
  const both = { ...schema, ...other };
  if (both.$ref && (both.properties || (schema.$ref && other.$ref)))
    throw new Error("a $ref cannot be combined with other properties.");
  if (!both.properties && !both.required) return both;
  return {
    ...both,
    properties: { ...objectOf(schema.properties), ...objectOf(other.properties) },
    required: [schema.required ?? [], other.required ?? []].flat(),
  };
}

function objectShape({ properties, required, additionalProperties: others }: JsonObject): JsonObject {
  const fields = new Map(Object.entries(objectOf(properties)).filter(([, schema]) => schema !== false));
  for (const key of Array.isArray(required) ? required : []) if (!fields.has(key)) fields.set(key, others);
  const open = others !== false && (others !== undefined || fields.size === 0);
  return {
    type: "object",
    properties: mapMembers(Object.fromEntries(fields), explicit),
    additionalProperties: open && explicit(others),
  };
}

/** Draft 7 writes `prefixItems` as a list under `items`, and `items` as `additionalItems`. */
function arrayShape(schema: JsonObject): JsonObject {
  const [first, rest] = Array.isArray(schema.items)
    ? [schema.items, schema.additionalItems]
    : [schema.prefixItems, schema.items];
  const prefixItems = Array.isArray(first) ? first.map(explicit) : [];
  const maxItems = rest === false ? prefixItems.length : schema.maxItems;
  return { ...schema, type: "array", prefixItems, items: explicit(rest), maxItems };
}
