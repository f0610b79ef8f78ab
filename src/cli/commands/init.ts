import { constants, copyFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { CASES_FOLDER, STARTER_SUITE } from "../../cases/suite.js";
import { CONFIG_FILE } from "../../config/config.js";
import { InputError, messageOf } from "../../support/errors.js";
import { packagePath } from "../../support/paths.js";
import { example } from "../options.js";
import { terminal } from "../terminal.js";

export const command = new Command("init")
  .summary("write the starter cases and a configuration to edit")
  .description(
    "Writes the starter cases, a commented swapgate.yaml, and the schemas that let editors complete both. Overwrites nothing.",
  )
  .argument("[folder]", "where to write", ".")
  .addHelpText("after", example("swapgate init"))
  .action(run);

function run(folder: string): void {
  copy(packagePath("suites", CONFIG_FILE), join(folder, CONFIG_FILE));
  copyFolder(STARTER_SUITE, join(folder, CASES_FOLDER));
  copyFolder(packagePath("schemas"), join(folder, ".swapgate"));
  terminal.say("\nPut your own prompts in cases/, then: swapgate validate && swapgate run --model NAME");
}

function copyFolder(source: string, target: string): void {
  for (const name of readdirSync(source)) copy(join(source, name), join(target, name));
}

function copy(source: string, target: string): void {
  const isThere = existsSync(target);
  try {
    mkdirSync(dirname(target), { recursive: true });
    if (!isThere) copyFileSync(source, target, constants.COPYFILE_EXCL);
  } catch (error) {
    throw new InputError(
      `Cannot write ${target}: ${messageOf(error)}.`,
      "Run it in a folder that you can write to.",
    );
  }
  terminal.say(`${isThere ? "kept " : "wrote"} ${target}`);
}
