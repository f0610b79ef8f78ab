import { Command } from "commander";
import { saveFlagTables } from "../../machine/flags/tables.js";
import { refuseToOverwriteRecord } from "../../records/overwrite.js";
import { countOf } from "../../support/text.js";
import { example } from "../options.js";
import { terminal } from "../terminal.js";

export const command = new Command("flags")
  .summary("save this machine's command-line flags, to check commands for it elsewhere")
  .description(
    "Saves the flags that this machine's programs accept. On another machine, --flag-tables checks commands against that file.",
  )
  .argument("[program...]", "programs to save beside the usual ones")
  .requiredOption("--out <file>", "where to save them")
  .addHelpText("after", example("swapgate flags --out server-flags.json zfs smartctl"))
  .action(async (programs: string[], { out }: { out: string }) => {
    await refuseToOverwriteRecord(out, "the flag tables");
    terminal.note("Reading the manuals and help of this machine's programs, which can take a minute");
    terminal.say(`Saved the flags of ${countOf(saveFlagTables(out, programs).length, "program")} to ${out}`);
  });
