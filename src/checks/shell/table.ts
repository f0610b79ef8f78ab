import { z } from "zod";

const valueSchema = z.enum(["none", "optional", "required"]);

/** Whether a flag takes a value. An optional one is attached: `--color=always`, `-i.bak`. */
export type Value = z.infer<typeof valueSchema>;

export const tableUseSchema = z.object({
  /** With its subcommands, as in `git log`. */
  program: z.string(),
  /** `null` where neither the program nor its man page states one. */
  version: z.string().nullable(),
  /** Where the flags were read: `man tar(1) and tar --help`. */
  source: z.string(),
});

export type TableUse = z.infer<typeof tableUseSchema>;

export const flagTableSchema = tableUseSchema.extend({
  flags: z.record(z.string(), valueSchema),
  /** Flags that appear only in running text, where they may be another program's, and families: `--force-*`. */
  mentioned: z.array(z.string()),
  /** The sources set out to list every flag, so one that they lack is invented. */
  complete: z.boolean(),
  /** The program is known to accept `--recurs` for `--recursive`. */
  abbreviates: z.boolean(),
  /** What the first operand is. The flags after a `command` may be another program's. */
  operand: z.enum(["data", "command", "subcommand"]),
  subcommands: z.array(z.string()),
});

export type FlagTable = z.infer<typeof flagTableSchema>;

export interface FlagTables {
  /** The table of a program (`tar`) or subcommand (`git log`). The name may be any text from an answer. */
  get(program: string): FlagTable | undefined;
}
