import { partOf } from "../evals/gate/jobs.js";
import type { GateRecord } from "../evals/gate/record.js";
import { judgeJobs } from "../evals/gate/summary.js";
import { DEFAULT_HOST } from "../models/http/address.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "./command-line.js";
import { terminal } from "./terminal.js";

/** After a run that has earned a job. For any other, the page of its results stays the next step. */
export function suggestPromoting(record: GateRecord): void {
  if (!judgeJobs(record).some((job) => job.verdict === "usable" && !partOf(job))) return;
  terminal.setNext(
    commandLine("promote", [record.path]),
    "Make it the incumbent, to compare other models with it.",
  );
}

/** After a promotion. `flags` are those with which the incumbents were measured. */
export function suggestComparing(flags: object): void {
  const kept = carried(flags, CARRIED.server, CARRIED.suite, CARRIED.settings, ["promptCache"]);
  terminal.setNext(
    commandLine("compare", [SOME_MODEL], {
      ...kept,
      host: kept.host === DEFAULT_HOST ? undefined : kept.host,
    }),
    "Set another model against the incumbents.",
  );
}
