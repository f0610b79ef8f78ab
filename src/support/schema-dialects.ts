import { isObject, type JsonObject, mapMembers } from "./json.js";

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

const NAMED_SCHEMAS = /^(?:properties|patternProperties|\$defs|definitions)$/;
const INNER_SCHEMAS = /^(?:items|prefixItems|additionalProperties|not|(?:all|any|one)Of)$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

/** Rewrites what OpenAPI 3.0 spells otherwise: `nullable` beside no type, and exclusive bounds as switches. */
export function fromOpenApi(schema: JsonObject): JsonObject {
  const inner = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(inner);
    return isObject(value) ? fromOpenApi(value) : value;
  };
  const standard = mapMembers(schema, (value, keyword) => {
    if (NAMED_SCHEMAS.test(keyword) && isObject(value)) return mapMembers(value, inner);
    return INNER_SCHEMAS.test(keyword) ? inner(value) : value;
  });
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (standard[exclusive] === true && bound in standard) standard[exclusive] = standard[bound];
    else if (standard[exclusive] === false) delete standard[exclusive];
  }
  if (!("nullable" in standard) || "type" in standard) return standard;
  const { nullable, ...rest } = standard;
  return nullable === true ? { anyOf: [{ type: "null" }, rest] } : rest;
}
