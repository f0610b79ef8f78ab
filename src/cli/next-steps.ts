import type { Comparison } from "../evals/gate/compare/compare.js";
import { partOf } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import { judgeJobs } from "../evals/gate/summary.js";
import { DEFAULT_HOST } from "../models/http/address.js";
import { readRecord } from "../records/read.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "./command-line.js";
import { terminal } from "./terminal.js";

const OF_A_VERDICT = ["job", "lossCases", "lossPoints", "latencyRatio", "latencyMs"];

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

/** `report` takes none of the flags that shape a verdict, so with them the page comes from `compare` itself. */
export function suggestAnswers(
  { baselines, candidate }: Comparison,
  ofIncumbents: boolean,
  flags: { job?: string[] },
): void {
  const records = [...(ofIncumbents ? [] : baselines), candidate].map(({ record }) => record);
  const { config, ...shaping } = carried(flags, CARRIED.suite, OF_A_VERDICT);
  const line =
    ofIncumbents || Object.values(shaping).some((value) => value !== undefined)
      ? commandLine("compare", records, { ...shaping, config, export: "report" })
      : commandLine("report", records, { config, out: "report.html" });
  terminal.setNext(line, "Read the answers side by side, on a page.");
}

/** `promote` goes by a record's own checks, which may be older than those that cleared it here. */
export async function suggestPromotingCandidate(
  { candidate, jobs }: Comparison,
  flags: { job?: string[] },
): Promise<void> {
  const won = jobs.filter(({ verdict }) => verdict === "swap").map(({ job }) => job);
  const stored = judgeJobs(await readRecord(candidate.record, GATE_RECORD));
  if (stored.some(({ job, verdict }) => won.includes(job) && verdict !== "usable")) {
    const line = commandLine("rescore", [candidate.record], carried(flags, CARRIED.suite));
    terminal.setNext(line, "Its record has older checks. Apply today's, to promote it.");
  } else {
    const line = commandLine("promote", [candidate.record], { job: flags.job && won });
    terminal.setNext(line, "Make the candidate the incumbent.");
  }
}
