import { isObject, type JsonObject, mapMembers } from "../support/json.js";

/** Keywords that OpenAPI and its relatives add, and that constrain nothing. */
export const ANNOTATIONS = [
  "example",
  "discriminator",
  "externalDocs",
  "xml",
  "enumNames",
  "markdownDescription",
  "propertyOrdering",
];

/** Formats that Pydantic writes and the validator does not know. They pass as notes. */
export const NOTED_FORMATS = [
  ...[
    "path",
    "file-path",
    "directory-path",
    "name-email",
    "idn-email",
    "idn-hostname",
    "iri",
    "iri-reference",
  ],
  ...["base64", "base64url", "json-string", "multi-host-uri", "time-delta", "zoneinfo", "color", "phone"],
  ...["decimal", "fraction", "ipvanyaddress"],
  ...[1, 3, 4, 5, 6, 7, 8].map((version) => `uuid${version}`),
  ...["ipv4", "ipv6", "ipvany"].flatMap((kind) => [`${kind}interface`, `${kind}network`]),
];

/** Keywords that hold a schema under each of several names. */
const NAMED_SCHEMAS = /^(properties|patternProperties|\$defs|definitions)$/;
const OPEN_API_SCHEMAS =
  /^(properties|patternProperties|\$defs|definitions|items|prefixItems|additionalProperties|not|(all|any|one)Of)$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

/** A copy in which each schema directly under one of these keywords is changed. */
export function mapSubschemas(
  schema: JsonObject,
  keywords: RegExp,
  change: (inner: JsonObject) => JsonObject,
): JsonObject {
  const changed = (value: unknown): unknown => (isObject(value) ? change(value) : mapMembers(value, changed));
  return mapMembers(schema, (value, keyword) => {
    if (!keywords.test(keyword)) return value;
    return NAMED_SCHEMAS.test(keyword) ? mapMembers(value, changed) : changed(value);
  });
}

/** By the standard, `{"required": ["a"]}` accepts any string or array. Nobody who writes it means that. */
export function demandObjects(schema: JsonObject): JsonObject {
  const members = /^(properties|\$defs|definitions|items|prefixItems)$/;
  // The branches of a schema that has a type are about that type.
  if ("type" in schema) return mapSubschemas(schema, members, demandObjects);
  const inner = mapSubschemas(schema, new RegExp(`${members.source}|^(all|any|one)Of$`), demandObjects);
  return "required" in schema || "properties" in schema ? { type: "object", ...inner } : inner;
}

/** Rewrites what OpenAPI 3.0 spells otherwise: `nullable` beside no type, and exclusive bounds as switches. */
export function fromOpenApi(schema: JsonObject): JsonObject {
  const standard = mapSubschemas(schema, OPEN_API_SCHEMAS, fromOpenApi);
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (standard[exclusive] === true && bound in standard) standard[exclusive] = standard[bound];
    else if (standard[exclusive] === false) delete standard[exclusive];
  }
  if (!("nullable" in standard) || "type" in standard) return standard;
  const { nullable, ...rest } = standard;
  return nullable === true ? { anyOf: [{ type: "null" }, rest] } : rest;
}
