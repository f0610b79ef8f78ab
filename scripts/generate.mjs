// Writes the files that are derived from the program. With --check, fails if one is stale instead.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { writtenCaseSchema } from "../dist/cases/case.js";
import { tuningSchema } from "../dist/cases/tuning.js";
import { buildProgram } from "../dist/cli/program.js";
import { configSchema } from "../dist/config/config.js";
import { packagePath } from "../dist/support/paths.js";

const HELP_WIDTH = 110;

/** @param {z.ZodType} schema @returns {string} */
function jsonSchemaOf(schema) {
  const options = { io: "input", target: "draft-7", override: allowSingleItem };
  return `${JSON.stringify(z.toJSONSchema(schema, options), null, 2)}\n`;
}

/**
 * A list that is preprocessed also takes one bare item, which zod cannot tell from the function.
 * @param {{ zodSchema: z.ZodType, jsonSchema: Record<string, unknown> }} node @returns {void}
 */
function allowSingleItem({ zodSchema, jsonSchema }) {
  if (!(zodSchema instanceof z.ZodPipe) || jsonSchema.type !== "array") return;
  const { items } = jsonSchema;
  jsonSchema.anyOf = [items, { type: "array", items }];
  delete jsonSchema.type;
  delete jsonSchema.items;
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
  "schemas/cases.schema.json": jsonSchemaOf(z.array(writtenCaseSchema).meta({ title: "swapgate cases" })),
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
