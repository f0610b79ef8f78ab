import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CASES_FOLDER, STARTER_SUITE } from "../../cases/suite.js";
import { CONFIG_FILE } from "../../config/config.js";
import { createFile } from "../../support/files/write.js";
import { packagePath } from "../../support/paths.js";
import { shellWord } from "../../support/text.js";
import { jsonOption } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("init")
  .summary("write the starter cases and a configuration to edit")
  .description(
    "Writes the starter cases, a commented swapgate.yaml, and the schemas that let editors complete both. Overwrites nothing.",
  )
  .argument("[folder]", "where to write", ".")
  .addOption(jsonOption())
  .examples("swapgate init")
  .action(run);

function run(folder: string): void {
  const files: Record<"wrote" | "kept", string[]> = { wrote: [], kept: [] };

  function copy(source: string, target: string, without: RegExp | "" = ""): boolean {
    const text = readFileSync(source, "utf8").replace(without, "");
    const isNew = createFile(target, text, { otherPlace: "Run it in a folder that you can write to." });
    files[isNew ? "wrote" : "kept"].push(target);
    terminal.say(`${isNew ? "wrote" : "kept "} ${target}`);
    return isNew;
  }
  function copyFolder(source: string, target: string, without?: RegExp): void {
    for (const name of readdirSync(source)) copy(join(source, name), join(folder, target, name), without);
  }

  const wroteConfig = copy(packagePath("suites", CONFIG_FILE), join(folder, CONFIG_FILE));
  // The new configuration sets the same limits for each job, where they are easier to change.
  copyFolder(STARTER_SUITE, CASES_FOLDER, wroteConfig ? /^ {2}limit_ms: .*\r?\n/gm : undefined);
  copyFolder(packagePath("schemas"), ".swapgate");
  terminal.setJson(files);
  terminal.setNext(
    `${folder === "." ? "" : `cd ${shellWord(folder)} && `}swapgate validate`,
    `Put your own prompts in ${join(folder, CASES_FOLDER)}/, and check them.`,
  );
}
