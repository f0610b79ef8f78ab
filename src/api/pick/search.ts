import { machineOf } from "../../evals/gate/compare/differences.js";
import { isSameSetup } from "../../evals/gate/compare/setup.js";
import { type Difficulty, type EarlyStop, isDecided } from "../../evals/gate/early-stop.js";
import { GATE_RECORD, type GateRecord } from "../../evals/gate/record.js";
import { notRun, type PickHeader, type Turn } from "../../evals/pick/record.js";
import { localSocket } from "../../machine/local-host.js";
import { capabilitiesOf } from "../../models/capabilities.js";
import { takeInventory } from "../../models/inventory.js";
import {
  estimateMemory,
  type MemoryEstimate,
  type Metadata,
  readMetadata,
} from "../../models/memory-estimate.js";
import { ModelError } from "../../models/model.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { readRecord } from "../../records/read.js";
import { highest } from "../../stats/percentile.js";
import { SetupError, SwapgateError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { ensureRun } from "../ensure-run.js";
import { skipUnreadable } from "../list-runs.js";
import { type OpenModel, type OpenModels, setupOf } from "../open-models.js";
import { asPlanned } from "../reuse.js";
import type { GateRun } from "../run.js";
import type { Candidate } from "./candidates.js";
import { unfitJobs } from "./fit.js";
import { type Needs, needsOf, stopFor } from "./needs.js";
import { standingsIn } from "./standings.js";

export interface PlannedCandidate extends Candidate {
  run: GateRun;
  /** A server's model is opened before the search, and any other when its turn comes. */
  open?: OpenModel;
}

export interface SearchOptions {
  header: PickHeader;
  models: OpenModels;
  difficulty: Difficulty;
  fresh?: boolean;
  ignoreEstimate?: boolean;
}

const CLOSED = "a smaller model is usable";

/** Gives the candidates their turns, one after another. */
export class Search {
  readonly #options: SearchOptions;
  readonly #turns: Turn[] = [];
  readonly #measured: OpenModel[] = [];

  constructor(options: SearchOptions) {
    this.#options = options;
  }

  /** `stored` is its turn in an earlier sitting of this search. */
  async turnOf(candidate: PlannedCandidate, stored: Turn | undefined): Promise<Turn> {
    const turn = await this.#decide(candidate, stored);
    this.#turns.push(turn);
    return turn;
  }

  /** Whether its size alone rules it out of every job. */
  isTooLarge({ bytes, run }: PlannedCandidate): boolean {
    if (bytes === null) return false;
    return this.#unfit(estimateMemory(bytes, null, 0), run).size === this.#options.header.jobs.length;
  }

  async #decide(candidate: PlannedCandidate, stored: Turn | undefined): Promise<Turn> {
    const { header, models } = this.#options;
    const { name, run } = candidate;

    const hasAChance = ({ open, forAll }: Needs): boolean => open.length > 0 || forAll;
    const isWanted = hasAChance(needsOf(header, name, this.#turns, []));
    const estimate = isWanted ? await this.#estimate(candidate) : null;
    const unfit = estimate ? this.#unfit(estimate, run) : new Map<string, string>();
    const needs = needsOf(header, name, this.#turns, [...unfit.keys()]);
    const line = { type: "result", id: name, attempt: 1, estimate_mb: estimate?.likelyMb ?? null } as const;
    const without = (verdict: "skipped" | "undecided", why: string): Turn => ({
      ...line,
      digest: null,
      record: null,
      machine: null,
      peak_memory_mb: null,
      jobs: header.jobs.map(({ job }) =>
        notRun(job, unfit.has(job) ? "skipped" : verdict, unfit.get(job) ?? why),
      ),
    });
    if (!hasAChance(needs)) return without("skipped", CLOSED);

    let { open } = candidate;
    try {
      open ??= await models.open(run);
      const otherName = this.#otherNameOf(open);
      if (otherName !== undefined) return without("skipped", `it is the same model as ${otherName}`);
      const { digest } = open.model.identity;
      return { ...line, digest, ...(await this.#measure(open, needs, unfit, stored?.record ?? null)) };
    } catch (error) {
      if (!(error instanceof SwapgateError && (await isOfOneModel(error, open, models.control)))) throw error;
      models.control.onProgress?.({ type: "warning", text: `${name}: ${error.message}` });
      return without("undecided", [error.message, error.remedy].filter(Boolean).join(" "));
    } finally {
      if (open && !candidate.open) await models.close(open);
    }
  }

  async #measure(
    open: OpenModel,
    needs: Needs,
    unfit: Map<string, string>,
    earlier: string | null,
  ): Promise<Pick<Turn, "record" | "machine" | "peak_memory_mb" | "jobs">> {
    const { models, difficulty, fresh } = this.#options;
    const stop = stopFor(needs, open.plan.cases, difficulty);

    const record =
      (await stillDecided(earlier, open, stop)) ?? (await ensureRun(models, open, { fresh, stop }));
    this.#measured.push(open);
    difficulty.add(record.results);
    const settled = await stop.settledJobs(record);
    return {
      record: record.path,
      machine: machineOf(record.header),
      peak_memory_mb: highest(record.results.map(({ peak_memory_mb }) => peak_memory_mb)),
      jobs: standingsIn(record, (job) => (settled.includes(job) ? (unfit.get(job) ?? CLOSED) : undefined)),
    };
  }

  /** The name under which this model was already measured. Ollama's tags, or copies of a file, are often one model. */
  #otherNameOf(open: OpenModel): string | undefined {
    const isSame = (other: OpenModel): boolean =>
      other.model.server.host === open.model.server.host && isSameSetup(setupOf(other), setupOf(open));
    return this.#measured.find(isSame)?.model.identity.name;
  }

  /** Null where the size is unknown, or the memory is another machine's. */
  async #estimate(candidate: PlannedCandidate): Promise<MemoryEstimate | null> {
    const { bytes, open, run } = candidate;
    const host = open?.model.server.host ?? null;
    if (bytes === null || (host !== null && (await localSocket(host)) === null)) return null;
    const metadata =
      this.isTooLarge(candidate) && candidate.downloadBytes > 0 ? null : await metadataOf(candidate);
    return estimateMemory(bytes, metadata, run.plan.settings.context ?? DEFAULT_SETTINGS.context);
  }

  #unfit(estimate: MemoryEstimate, { plan }: GateRun): Map<string, string> {
    const { ignoreEstimate, header } = this.#options;
    return ignoreEstimate ? new Map() : unfitJobs(estimate, plan.cases, header.hardware);
  }
}

/** The record of an earlier sitting, unless the model, the rules or what is needed of it have changed since. */
async function stillDecided(
  path: string | null,
  open: OpenModel,
  stop: EarlyStop,
): Promise<GateRecord | null> {
  const record = path === null ? null : await readRecord(path, GATE_RECORD).catch(skipUnreadable);
  if (!record?.finished || !isSameSetup(record.header, setupOf(open))) return null;
  const planned = await asPlanned(record, open.plan);
  return planned && (await isDecided(planned, stop)) ? planned : null;
}

/** A server that fixes the context has a cache of unknown size, so its model's header is of no use. */
async function metadataOf({ metadata, open }: PlannedCandidate): Promise<Metadata | null> {
  if (!open) return (await metadata?.()) ?? null;
  const { weightsPath } = open.model;
  return weightsPath !== null && capabilitiesOf(open.model).setsContext ? readMetadata(weightsPath) : null;
}

/** A model that cannot be fetched or loaded leaves the others their turns. A server that is gone does not. */
async function isOfOneModel(
  error: SwapgateError,
  open: OpenModel | undefined,
  control: Control,
): Promise<boolean> {
  if (control.signal?.aborted) return false;
  if (!open) return true;
  if (open.model.server.host === null) return error instanceof ModelError;
  return error instanceof SetupError && takeInventory(open.target, control).then(Boolean, () => false);
}
