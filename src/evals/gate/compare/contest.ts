import type { Thresholds } from "../../../config/config.js";
import { type Destination, defaultRecordPath, RecordWriter } from "../../../records/writer.js";
import type { CaseResult } from "../../../runner/result.js";
import { Runner } from "../../../runner/runner.js";
import { InputError, SetupError } from "../../../support/errors.js";
import type { Control } from "../../../support/progress.js";
import { GATE_RECORD, type GateHeader, type GateRecord } from "../record.js";
import { runGate } from "../run.js";
import { summarizeRun } from "../summary.js";
import { type Contender, canUnload } from "./contender.js";
import { type Match, type MatchOptions, matchRuns } from "./match.js";
import { canComplete, findStoredRun } from "./reuse.js";
import { namesOf } from "./rules.js";
import {
  restsOnBaselineTimes,
  restsOnCandidateTimes,
  singleTimeouts,
  timeoutsHidingAKeep,
} from "./timing.js";

/** One side: a model, a record, or an incumbent's record with a way to find its model, if that is still there. */
export type Entrant = { jobs?: readonly string[] } & (
  | { contender: Contender }
  | { record: GateRecord; reach?: () => Promise<Contender | null> }
);

export interface ContestOptions extends Omit<MatchOptions, "jobs">, Control {
  thresholds: Thresholds;
  fresh: boolean;
  /** Every model that is open, so that none stays loaded while another is measured. */
  contenders: readonly Contender[];
  /** Where the candidate's record goes. No stored run can take the place of one that was named. */
  destination?: Destination;
}

interface Side extends Pick<Entrant, "jobs"> {
  record: GateRecord;
  /** Set when its model was named. */
  contender?: Contender;
  /** Set while the record's times are from an earlier sitting and could be measured again. */
  reach?: () => Promise<Contender | null>;
}

/** Measures what a comparison lacks, one model at a time, and measures again what a keep should not rest on. */
export class Contest {
  /** What was reused or measured again. */
  readonly notes: string[] = [];
  /** The record that a fault or an interruption left open. */
  unfinished: string | undefined;
  readonly #options: ContestOptions;

  constructor(options: ContestOptions) {
    this.#options = options;
  }

  async hold(baselineEntrants: readonly Entrant[], candidateEntrant: Entrant): Promise<Match[]> {
    const taken = [...baselineEntrants, candidateEntrant].flatMap((each) =>
      "record" in each ? [each.record.header] : [],
    );
    const { thresholds, destination } = this.#options;
    // Refused now, and not after the baseline has been measured.
    if (destination && "contender" in candidateEntrant)
      await refuseUnfit(destination, candidateEntrant.contender);
    const baselines: Side[] = [];
    for (const entrant of baselineEntrants) baselines.push(await this.#enter(entrant, taken));
    const candidate = await this.#enter(candidateEntrant, taken, destination);
    const matchAll = (): Promise<Match[]> =>
      Promise.all(baselines.map((side) => this.#match(side, candidate)));

    if (candidate.contender) {
      if ((await matchAll()).some((match) => restsOnCandidateTimes(match, thresholds)))
        await this.#renew(candidate);
      await this.#retry(
        candidate,
        (await matchAll()).flatMap((match) => singleTimeouts(match, thresholds)),
      );
    }
    for (const baseline of baselines.filter(({ reach, contender }) => reach ?? contender)) {
      const match = await this.#match(baseline, candidate);
      if (restsOnBaselineTimes(match, thresholds) || timeoutsHidingAKeep(match).length > 0)
        await this.#renew(baseline);
      await this.#retry(baseline, timeoutsHidingAKeep(await this.#match(baseline, candidate)));
    }
    return matchAll();
  }

  #match(baseline: Side, candidate: Side): Promise<Match> {
    return matchRuns(baseline.record, candidate.record, { ...this.#options, jobs: baseline.jobs });
  }

  async #enter(entrant: Entrant, taken: readonly GateHeader[], named?: Destination): Promise<Side> {
    if ("record" in entrant) return { ...entrant };
    const { contender, jobs } = entrant;
    const stored = named || this.#options.fresh ? null : await findStoredRun(contender, taken);
    if (!stored) return { jobs, contender, record: await this.#run(contender, named) };
    const { record, isWhole } = stored;
    const { name } = contender.model.identity;
    this.#note(`${isWhole ? "Reusing" : "Completing"} ${record.path} for ${name}; --fresh measures again.`);
    return {
      jobs,
      contender,
      record: isWhole ? record : await this.#run(contender, { path: record.path, resume: true }),
      reach: async () => contender,
    };
  }

  async #renew(side: Side): Promise<void> {
    if (!side.reach) return;
    const { model, started_at } = side.record.header;
    const contender = await side.reach();
    const cause = `The verdict would rest on times of ${model.name} from ${started_at.slice(0, 10)}`;
    this.#note(
      contender
        ? `${cause}, so it is measured again.`
        : `${cause}, and that set-up cannot be measured again.`,
    );
    if (contender) side.record = await this.#run(contender);
  }

  #run(contender: Contender, named?: Destination): Promise<GateRecord> {
    const { model, plan, invocation } = contender;
    const path = named?.path ?? defaultRecordPath(model.identity.name + (plan.tuning ? "-tuned" : ""));
    return this.#alone(contender, { path, resume: named?.resume, invocation }, (writer) =>
      runGate(model, plan, writer, this.#options),
    );
  }

  /** The new attempts are appended, so the record shows the first ones too. */
  async #retry(side: Side, timeouts: CaseResult[]): Promise<void> {
    const { contender, record } = side;
    if (!contender || timeouts.length === 0) return;
    const { model, plan } = contender;
    this.#note(
      `The verdict would rest on a single timeout, so this is measured again: ${namesOf(timeouts)}.`,
    );
    side.record = await this.#alone(contender, { path: record.path, resume: true }, async (writer) => {
      const runner = new Runner(model, { ...this.#options, ...plan });
      await runner.startPass();
      writer.begin(record.header);
      for (const { case: testCase, attempt } of timeouts)
        writer.append(await runner.attempt(testCase, attempt, { tuning: plan.tuning }));
      return writer.finish(summarizeRun);
    });
  }

  async #alone(
    contender: Contender,
    destination: Destination,
    measure: (writer: RecordWriter<GateHeader, CaseResult>) => Promise<GateRecord>,
  ): Promise<GateRecord> {
    const writer = await RecordWriter.open(GATE_RECORD, destination);
    try {
      for (const other of this.#options.contenders) if (other !== contender) await unload(other);
      return await measure(writer);
    } finally {
      this.unfinished = writer.record?.finished === false ? destination.path : undefined;
      writer.close();
    }
  }

  #note(text: string): void {
    this.notes.push(text);
    this.#options.onProgress?.({ type: "status", text });
  }
}

async function refuseUnfit(destination: Destination, contender: Contender): Promise<void> {
  const writer = await RecordWriter.open(GATE_RECORD, destination);
  writer.close();
  if (!writer.record || canComplete(writer.record, contender)) return;
  throw new InputError(
    `${destination.path} was started with another model, or other cases or options.`,
    "Repeat the command that started it, with --resume in place of --out.",
  );
}

async function unload({ model }: Contender): Promise<void> {
  if (!canUnload(model) || (await model.unload())) return;
  throw new SetupError(
    `${model.identity.name} is still loaded, and would take memory and time from the other model.`,
    "Stop whatever else is using it, and run the same command again.",
  );
}
