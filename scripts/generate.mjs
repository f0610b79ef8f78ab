// Writes the files that are derived from the program. With --check, fails if one is stale instead.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { writtenCaseSchema } from "../dist/cases/case.js";
import { defaultsSchema } from "../dist/cases/defaults.js";
import { tuningSchema } from "../dist/cases/tuning.js";
import { buildProgram } from "../dist/cli/program.js";
import { configSchema } from "../dist/config/config.js";
import { packagePath } from "../dist/support/paths.js";

const HELP_WIDTH = 110;

const oneCase = writtenCaseSchema.meta({ id: "case" });
const cases = z.array(oneCase);
const caseFileSchema = z.union([
  cases,
  z.strictObject({ $schema: z.string().optional(), defaults: defaultsSchema.optional(), cases }),
  oneCase,
]);

/** @param {z.ZodType} schema @returns {string} */
function jsonSchemaOf(schema) {
  const options = { io: "input", target: "draft-7", override: allowShortForms };
  const json = JSON.parse(JSON.stringify(z.toJSONSchema(schema, options)));
  if (json.definitions?.case) referToCase(json, json.definitions.case.properties);
  return `${JSON.stringify(json, null, 2)}\n`;
}

/**
 * Defaults, follow-ups and suggestions repeat a case's fields, which would make the file ten times as long.
 * @param {unknown} node @param {Record<string, unknown>} fields @returns {void}
 */
function referToCase(node, fields) {
  if (typeof node !== "object" || node === null) return;
  const own = node.properties === fields ? {} : (node.properties ?? {});
  for (const name of Object.keys(own).filter((key) => isDeepStrictEqual(own[key], fields[key])))
    own[name] = { $ref: `#/definitions/case/properties/${name}` };
  for (const inner of Object.values(node)) referToCase(inner, fields);
}

/**
 * What preprocessing also takes, which zod cannot tell from the function: one bare item for a list, text for
 * a number or a flag, and OpenAI's `{type, function}` around a tool or a call.
 * @param {{ zodSchema: z.ZodType, jsonSchema: Record<string, unknown> }} node @returns {void}
 */
function allowShortForms({ zodSchema, jsonSchema }) {
  if (!(zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)) return;
  const { description, ...plain } = jsonSchema;
  const other = {
    array: plain.items,
    integer: { type: "string", pattern: "^\\s*\\d" },
    boolean: { enum: ["yes", "no", "true", "false"] },
    object: plain.properties?.name && { type: "object", required: ["function"] },
  }[plain.type];
  if (!other) return;
  for (const key of Object.keys(plain)) delete jsonSchema[key];
  jsonSchema.anyOf = [other, plain];
}

/** @param {import("commander").Command} command @param {string} parent @returns {string[]} */
function helpSections(command, parent = "") {
  const name = `${parent} ${command.name()}`.trim();
  let help = "";
  command.configureOutput({
    writeOut: (text) => {
      help += text;
    },
    getOutHelpWidth: () => HELP_WIDTH,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return [
    `## ${name}\n\n\`\`\`text\n${help}\`\`\`\n`,
    ...command.commands.flatMap((each) => helpSections(each, name)),
  ];
}

const files = {
  "schemas/cases.schema.json": jsonSchemaOf(caseFileSchema.meta({ title: "swapgate cases" })),
  "schemas/config.schema.json": jsonSchemaOf(configSchema.meta({ title: "swapgate.yaml" })),
  "schemas/tuning.schema.json": jsonSchemaOf(tuningSchema.meta({ title: "swapgate tuning" })),
  "docs/commands.md": [
    "# Command reference\n\nThe output of `--help`, written by `npm run generate`.\n",
    ...helpSections(await buildProgram()),
  ].join("\n"),
};

for (const [name, content] of Object.entries(files)) {
  const path = packagePath(name);
  if (!process.argv.includes("--check")) {
    writeFileSync(path, content);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== content) {
    console.error(`${name} is stale. Run: npm run generate`);
    process.exitCode = 1;
  }
}
