import { saveFlagTables } from "../../machine/flags/tables.js";
import { countOf } from "../../support/text.js";
import { commandLine } from "../command-line.js";
import { jsonOption } from "../options.js";
import { assertReplaceable } from "../out-file.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("flags")
  .summary("save this machine's command-line flags, to check commands for it elsewhere")
  .description(
    "Saves the flags that this machine's programs accept. On another machine, --flag-tables checks commands against that file.",
  )
  .argument("[program...]", "programs to save beside the usual ones")
  .requiredOption("--out <file>", "where to save them")
  .addOption(jsonOption())
  .examples("swapgate flags --out server-flags.json zfs smartctl")
  .action(async (programs: string[], { out }: { out: string }) => {
    await assertReplaceable(out, "the flag tables");
    terminal.note("Reading the manuals and help of this machine's programs, which can take a minute");
    const tables = await saveFlagTables(out, programs, terminal.signal);
    terminal.setJson({ programs: tables.length, out });
    terminal.say(`Saved the flags of ${countOf(tables.length, "program")} to ${out}`);
    terminal.setNext(
      commandLine("validate", [], { flagTables: out }),
      "Copy it to the machine that has the cases.",
    );
  });
