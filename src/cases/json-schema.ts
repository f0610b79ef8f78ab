import { createRequire } from "node:module";
import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import type { FormatsPlugin } from "ajv-formats";
import { getOrInsert } from "../support/collections.js";
import { holdsExactNumber, type JsonObject, stringifyJson } from "../support/json.js";
import { compilePattern } from "../support/pattern.js";
import { withinPatternTime } from "../support/time-limit.js";
import { validateExactly, withExactKeywords, withStandIns } from "./exact-keywords.js";
import { ANNOTATIONS, demandObjects, fromOpenApi, NOTED_FORMATS } from "./schema-dialects.js";

/** Ajv is slow to load, so it waits until a case has a schema. */
const require = createRequire(import.meta.url);

const DRAFTS = [
  { name: /draft-0[67]/, module: "ajv" },
  { name: /2019-09/, module: "ajv/dist/2019.js" },
  { name: /2020-12|^$/, module: "ajv/dist/2020.js" },
];

const OPTIONS: Options = {
  allErrors: true,
  ownProperties: true,
  multipleOfPrecision: 9,
  strict: false,
  strictSchema: "log",
  keywords: ANNOTATIONS,
  formats: Object.fromEntries(NOTED_FORMATS.map((name) => [name, true])),
  code: { regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: "compilePattern" }) },
  logger: {
    log(): void {},
    error(): void {},
    // A misspelt keyword would check nothing. Keywords that start with "x-" are notes by convention.
    warn(message: unknown): void {
      const keyword = /unknown keyword: "(?!x-)(.*)"/.exec(String(message))?.[1];
      if (keyword) throw new Error(`"${keyword}" is not a JSON Schema keyword`);
    },
  },
};

/** Ajv keeps everything that it compiles, so a large suite starts afresh now and then. */
const SCHEMAS_KEPT = 200;
const compilers = new Map<string, Ajv>();
const compiled = new Map<string, ValidateFunction>();

/** Throws if the schema is broken. An `exact` validator is for `validateExactly`. */
export function compileSchema(schema: JsonObject, exact = holdsExactNumber(schema)): ValidateFunction {
  const key = `${exact} ${stringifyJson(schema)}`;
  const known = compiled.get(key);
  if (known) return known;
  if (compiled.size >= SCHEMAS_KEPT) for (const cache of [compilers, compiled]) cache.clear();

  const { $schema = "", $async: _, ...written } = demandObjects(schema);
  const rest = withStandIns(fromOpenApi(written));
  const compiler = compilerFor(String($schema), exact);
  try {
    const validate = compiler.compile(rest);
    compiled.set(key, validate);
    return validate;
  } finally {
    // Two cases may use one $id for different schemas.
    compiler.removeSchema(rest);
  }
}

export function schemaErrors(schema: JsonObject, value: unknown): ErrorObject[] {
  const exact = holdsExactNumber([schema, value]);
  const validate = compileSchema(schema, exact);
  if (withinPatternTime(() => (exact ? validateExactly(validate, value) : validate(value)))) return [];
  // What one branch of an anyOf lacks is not what the answer lacks.
  const errors = validate.errors ?? [];
  const outer = errors.filter(({ schemaPath }) => !/\/(anyOf|oneOf)\/\d+\//.test(schemaPath));
  return outer.length > 0 ? outer : errors;
}

function compilerFor(declared: string, exact: boolean): Ajv {
  const draft = DRAFTS.find(({ name }) => name.test(declared));
  if (!draft) throw new Error(`$schema "${declared}" is not supported; use draft-07, 2019-09 or 2020-12`);
  return getOrInsert(compilers, `${exact} ${draft.module}`, () => {
    const Validator: typeof Ajv = require(draft.module);
    const addFormats: FormatsPlugin = require("ajv-formats");
    const compiler = new Validator(OPTIONS);
    return addFormats(exact ? withExactKeywords(compiler) : compiler);
  });
}
