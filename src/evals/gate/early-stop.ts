import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import { isPassing } from "../../checks/status.js";
import type { CaseResult } from "../../runner/result.js";
import type { GateRecord } from "./record.js";
import { judgeJobs } from "./summary.js";

/** Lets a run leave out cases that can no longer change its verdict. */
export interface EarlyStop {
  /** The plan's cases, in the order of asking. */
  order: readonly Case[];
  /** The jobs that need no more answers. It is asked at the start and after each failure. */
  settledJobs(record: GateRecord): string[] | Promise<string[]>;
}

/** How often models have failed each case as it is worded today. */
export class Difficulty {
  readonly #counts = new Map<string, { failures: number; attempts: number }>();

  add(results: readonly CaseResult[]): void {
    for (const { id, prompt_hash, status } of results.filter(({ status }) => status !== "error")) {
      const { failures = 0, attempts = 0 } = this.#counts.get(prompt_hash + id) ?? {};
      this.#counts.set(prompt_hash + id, {
        failures: failures + Number(!isPassing(status)),
        attempts: attempts + 1,
      });
    }
  }

  /** Critical cases first, and among each kind those most likely to fail. */
  sorted(cases: readonly Case[]): Case[] {
    return cases
      .map((testCase) => ({ testCase, risk: Number(testCase.critical) + this.#chanceOfFailure(testCase) }))
      .sort((a, b) => b.risk - a.risk)
      .map(({ testCase }) => testCase);
  }

  /** Laplace's rule, which puts a case that was never asked between the hard and the easy ones. */
  #chanceOfFailure(testCase: Case): number {
    const { failures = 0, attempts = 0 } = this.#counts.get(promptHash(testCase) + testCase.id) ?? {};
    return (failures + 1) / (attempts + 2);
  }
}

/** Cases still to run count as passing here, so no later answer can unblock these. */
export function blockedJobs(record: GateRecord): string[] {
  return judgeJobs(record).flatMap(({ job, verdict }) => (verdict === "blocked" ? [job] : []));
}

export function everyJob({ header }: GateRecord): string[] {
  return header.jobs.map(({ job }) => job);
}

/** Whether a run under `stop` would ask nothing more than `record` holds. */
export async function isDecided(record: GateRecord, stop: EarlyStop): Promise<boolean> {
  const settled = await stop.settledJobs(record);
  const answered = record.results.filter(({ job, status }) => status !== "error" && !settled.includes(job));
  return (
    answered.length === stop.order.filter(({ job }) => !settled.includes(job)).length * record.header.repeat
  );
}
