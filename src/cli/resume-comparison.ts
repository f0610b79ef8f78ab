import { existsSync } from "node:fs";
import type { Command } from "commander";
import { comparisonBehind } from "../api/compare-origin.js";
import type { RecordChoices } from "../api/measure.js";
import { headerToResume } from "../api/resolve.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { resumeCommand, type StoredRecord } from "../records/record.js";
import { InputError } from "../support/errors.js";
import { sha256OfJson } from "../support/hash.js";
import { commandLine } from "./command-line.js";
import { adoptInvocation, invocationOf, resumeLine } from "./resume.js";

/** `compare --resume FILE` alone repeats the comparison that was measuring FILE, for either of its sides. */
export async function restoreComparison(command: Command): Promise<void> {
  const { resume } = command.opts<RecordChoices>();
  if (resume === undefined || command.args.length > 0) return;
  const started = comparisonBehind(await headerToResume(resume, GATE_RECORD.command));
  if (!started) {
    throw new InputError(
      `${resume} was not started by swapgate compare.`,
      `Name the two sides, or finish that run alone: ${resumeCommand("run", resume)}`,
    );
  }
  adoptInvocation(command, started);
  // Once the candidate has begun, the baseline's newest run is the fresh one.
  const flags =
    started.side === "candidate" ? { fresh: undefined } : { resumeBaseline: resume, ...placeAt(started.out) };
  for (const [name, value] of Object.entries(flags)) command.setOptionValueWithSource(name, value, "config");
}

/** A record that another command began does not lead back to this comparison, which then has to be repeated. */
export function howToContinue({ path, header }: StoredRecord, command: Command): string {
  const { resumeBaseline, ...flags } = command.opts<RecordChoices & { resumeBaseline?: string }>();
  const { operands, options } = comparisonBehind(header) ?? {};
  const isOurs = sha256OfJson({ operands, options }) === sha256OfJson(invocationOf(command));
  if (isOurs || path === resumeBaseline) return resumeLine("compare", path, flags);
  return commandLine("compare", command.args, { ...flags, ...placeAt(flags.out ?? flags.resume) });
}

/** The candidate's named record, which is continued if it has been begun. */
function placeAt(path: string | undefined): RecordChoices {
  const isBegun = path !== undefined && existsSync(path);
  return { out: isBegun ? undefined : path, resume: isBegun ? path : undefined };
}
