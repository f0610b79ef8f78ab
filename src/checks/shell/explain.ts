import { closest } from "fastest-levenshtein";
import { nearest } from "../../support/suggest.js";
import { type Finding, failure, warning } from "../finding.js";
import type { Doubt } from "./arguments.js";

/** A flag is cut here before it is compared with every real one. */
const LONGEST_FLAG = 100;

export function codeOf({ reason, command, name }: Doubt): string {
  return `${reason === "absent" ? "invented" : "unverified"}_flag:${command} ${name}`;
}

export function explain(doubt: Doubt): Finding {
  const { reason, command, name, word, table } = doubt;
  const source = table.version ? `${table.source}, version ${table.version}` : table.source;
  if (reason === "absent") return failure(codeOf(doubt), whyInvented(doubt, source), word);
  const why = {
    unlisted: `it is not in ${source}, which may not list all that is valid there`,
    mentioned: `it is only mentioned in passing, in ${source} or in the program's file`,
    unclear: `${source} does not show how it would be read`,
    value: "it would be read as the value of the flag before it",
    undocumented: "there is no flag table for it",
  }[reason];
  return warning(codeOf(doubt), `${command} ${name} could not be verified: ${why}.`, word);
}

export function withoutTable(program: string): Finding {
  return warning(
    `unverified_flag:${program}`,
    `There is no flag table for ${program}, so it was not checked.`,
    program,
  );
}

function whyInvented({ command, name, word, table }: Doubt, source: string): string {
  const isFlag = /^[-–—−]/.test(name);
  const typed = word.slice(0, LONGEST_FLAG).replace(/=.*/s, "");
  const real = isFlag
    ? nearestFlag(typed, name, Object.keys(table.flags))
    : nearest(typed, table.subcommands);
  const advice = real ? ` The nearest real one is ${real}.` : "";
  return `${command} has no ${isFlag ? "flag" : "subcommand"} ${name} (${source}).${advice} ${isFlag ? "Another version may have it." : "Another version or an add-on may have it."}`;
}

/** `typed` is the whole word, since `-recursive` is refused for its `-e` but meant as `--recursive`. */
function nearestFlag(typed: string, name: string, flags: readonly string[]): string | undefined {
  const long = flags.filter((flag) => flag.length > 2);
  // No letter is nearer to `-Q` than another, except its other case.
  const otherCase = flags.find((flag) => flag.toLowerCase() === name.toLowerCase());
  if (name.length === 2) return (typed.length > 4 ? nearest(typed, long) : undefined) ?? otherCase;
  return long.find((flag) => flag.startsWith(typed)) ?? (long.length > 0 ? closest(typed, long) : undefined);
}
