import type { Ajv, ValidateFunction } from "ajv";
import {
  type AnyNumber,
  compareNumbers,
  type ExactNumber,
  isMultiple,
  isWhole,
} from "../support/exact-number.js";
import {
  canonicalJson,
  isSameJson,
  type JsonObject,
  mapExactNumbers,
  stringifyJson,
} from "../support/json.js";
import { excerpt } from "../support/text.js";

/*
 * Ajv knows only doubles. It is given copies of the schema and the value with a stand-in for each long number,
 * and the keywords that compare numbers are replaced by ones that look at the originals.
 */

type DataContext = Parameters<ValidateFunction>[1];

interface Keyword {
  type?: "number" | "array";
  holds(data: never, operand: never): boolean;
  demand(operand: unknown): string;
}

function bound(sign: string, holds: (order: number) => boolean): Keyword {
  return {
    type: "number",
    holds: (data: AnyNumber, limit: AnyNumber) => holds(compareNumbers(data, limit)),
    demand: (limit) => `must be ${sign} ${limit}`,
  };
}

const KEYWORDS: Record<string, Keyword> = {
  const: {
    holds: isSameJson,
    demand: () => "must be equal to constant",
  },
  enum: {
    holds: (data: unknown, values: unknown[]) => values.map(canonicalJson).includes(canonicalJson(data)),
    demand: (values) => `must be equal to one of the allowed values: ${excerpt(stringifyJson(values), 80)}`,
  },
  minimum: bound(">=", (order) => order >= 0),
  maximum: bound("<=", (order) => order <= 0),
  exclusiveMinimum: bound(">", (order) => order > 0),
  exclusiveMaximum: bound("<", (order) => order < 0),
  multipleOf: { type: "number", holds: isMultiple, demand: (factor) => `must be multiple of ${factor}` },
  uniqueItems: {
    type: "array",
    holds: (items: unknown[], unique: boolean) =>
      !unique || new Set(items.map(canonicalJson)).size === items.length,
    demand: () => "must NOT have duplicate items",
  },
};

const originals = new WeakMap<object, object>();

/** Replaces the keywords of a compiler that has not been used yet. */
export function withExactKeywords(compiler: Ajv): Ajv {
  for (const [keyword, { type, holds, demand }] of Object.entries(KEYWORDS)) {
    compiler.removeKeyword(keyword).addKeyword({
      keyword,
      ...(type && { type }),
      errors: false,
      error: { message: ({ parentSchema }) => demand(originalAt(parentSchema, keyword)) },
      compile: (_, schema) => (data: unknown, context: DataContext) =>
        holds(originalOf(data, context) as never, originalAt(schema, keyword) as never),
    });
  }
  return compiler;
}

export function withStandIns<T>(value: T): T {
  return mapExactNumbers(value, standIn, (copy, original) => originals.set(copy, original)) as T;
}

/** `validate` comes from a compiler with exact keywords, and a schema with stand-ins. */
export function validateExactly(validate: ValidateFunction, value: unknown): boolean {
  const parentData = withStandIns([value]);
  const context = {
    parentData,
    parentDataProperty: 0,
    rootData: parentData[0] as object,
    instancePath: "",
    dynamicAnchors: {},
  };
  return validate(parentData[0], context);
}

/** A finite double that is whole exactly if the number is. The keyword `type` asks no more of it. */
function standIn(number: ExactNumber): number {
  const rounded = Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(number.digits)));
  return Number.isInteger(rounded) && !isWhole(number) ? 0.5 : rounded;
}

function originalOf(data: unknown, context: DataContext): unknown {
  if (typeof data === "number" && context?.parentData)
    return originalAt(context.parentData, context.parentDataProperty);
  return originals.get(data as object) ?? data;
}

function originalAt(copy: object | undefined, key: string | number): unknown {
  return (((copy && originals.get(copy)) as JsonObject | undefined) ?? (copy as JsonObject))[key];
}
