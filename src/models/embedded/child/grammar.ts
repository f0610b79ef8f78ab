import type { GbnfJsonSchema, Llama, LlamaGrammar } from "node-llama-cpp";
import { messageOf } from "../../../support/errors.js";
import { isObject, type JsonObject } from "../../../support/json.js";
import { ModelError } from "../../model.js";
import { objectOf } from "../../reply/fields.js";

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

/** The binding forces `null` wherever a schema leaves the type unsaid, so this says it. */
function explicit(schema: unknown): JsonObject {
  if (!isObject(schema)) return ANY_VALUE;
  const $defs = mapSchemas({ ...objectOf(schema.definitions), ...objectOf(schema.$defs) });
  return { ...shapeOf(schema), $defs };
}

function shapeOf(schema: JsonObject): JsonObject {
  const { $ref, type, properties, required, items, prefixItems, anyOf, oneOf, allOf } = schema;
  if (typeof $ref === "string") return { $ref: $ref.replace("#/definitions/", "#/$defs/") };
  if ("const" in schema || schema.enum) return schema;
  if (Array.isArray(type)) return { oneOf: type.map((one: unknown) => shapeOf({ ...schema, type: one })) };
  if (type === "object" || (!type && (properties || required))) return objectShape(schema);
  if (type === "array" || (!type && (items || prefixItems))) {
    const leading = Array.isArray(prefixItems) ? prefixItems.map(explicit) : undefined;
    return { ...schema, type: "array", items: explicit(items), prefixItems: leading };
  }
  const choices = anyOf ?? oneOf;
  if (!type && Array.isArray(choices)) return { oneOf: choices.map(explicit) };
  if (allOf) throw new Error("allOf is not supported.");
  const knownFormat = ["date", "time", "date-time"].includes(String(schema.format));
  return type ? { ...schema, oneOf: undefined, format: knownFormat ? schema.format : undefined } : ANY_VALUE;
}

function objectShape({ properties, required, additionalProperties: others }: JsonObject): JsonObject {
  const fields = { ...objectOf(properties) };
  for (const key of Array.isArray(required) ? required : []) fields[String(key)] ??= true;
  const open = others !== false && (others !== undefined || Object.keys(fields).length === 0);
  return { type: "object", properties: mapSchemas(fields), additionalProperties: open && explicit(others) };
}

function mapSchemas(schemas: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(schemas).map(([key, schema]) => [key, explicit(schema)]));
}
