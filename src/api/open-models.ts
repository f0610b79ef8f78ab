import { isSameModel } from "../evals/gate/compare/differences.js";
import { isSameSetup, oneModelError, type Setup } from "../evals/gate/compare/setup.js";
import { GATE_RECORD, type GateHeader, type GateRecord } from "../evals/gate/record.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { connect, type Target } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { unloadFully } from "../models/unload.js";
import { type Destination, defaultRecordPath } from "../records/writer.js";
import type { CaseResult } from "../runner/result.js";
import { InputError } from "../support/errors.js";
import { onSameWeights, type Work, withRecord } from "./measure.js";
import type { GateControl, GateRun } from "./run.js";
import { withServers } from "./servers.js";

/** A run whose model can be measured now. */
export interface OpenModel extends GateRun {
  model: Model;
}

const TWO_RECORDS = "Serve each model in turn, run swapgate run on it, and give compare the two records.";

/** The models that one command has opened. Only one of them is in memory while it is measured. */
export class OpenModels {
  readonly control: GateControl;
  readonly #open = new Set<OpenModel>();

  constructor(control: GateControl) {
    this.control = control;
  }

  async open(run: GateRun): Promise<OpenModel> {
    const open = { ...run, model: await connect(run.target, this.control) };
    this.#open.add(open);
    return open;
  }

  /** Closes one model, and leaves it in its server's memory. */
  async close(open: OpenModel): Promise<void> {
    this.#open.delete(open);
    await open.model.close();
  }

  async closeAll(): Promise<void> {
    for (const open of this.#open) await this.close(open);
  }

  /** Unloads the others, and then lets `work` write to the named record, or to a new one in runs/. */
  measureExclusively(
    open: OpenModel,
    named: Destination | undefined,
    work: Work<GateHeader, CaseResult>,
  ): Promise<GateRecord> {
    const { model, plan, origin } = open;
    const place = named ?? { path: defaultRecordPath(model.identity.name + (plan.tuning ? "-tuned" : "")) };
    return withRecord(GATE_RECORD, { ...place, ...origin }, this.control, async (writer) => {
      for (const other of this.#open) if (other !== open) await unloadFully(other.model);
      return onSameWeights(model, () => work(model, writer));
    });
  }
}

/** Keeps the servers of `targets` running during `work`, and closes every model that it opens. */
export function withOpenModels<T>(
  targets: readonly Target[],
  control: GateControl,
  work: (models: OpenModels) => Promise<T>,
): Promise<T> {
  const models = new OpenModels(control);
  return withServers(targets, control, () => work(models).finally(() => models.closeAll()));
}

export function setupOf({ model, plan }: OpenModel): Setup {
  return {
    model: model.identity,
    server: model.server,
    threads: model.threads ?? null,
    chosen_settings: plan.settings,
    tuning: plan.tuning ?? null,
  };
}

/** Whether each can be measured without the other in the same server's memory. */
export function canTakeTurns(a: OpenModel, b: OpenModel): boolean {
  const { canSwitch, canUnload } = capabilitiesOf(a.model);
  const isOneServer = a.model.server.host === b.model.server.host;
  return (canSwitch && canUnload) || !isOneServer || a.target.model === b.target.model;
}

export function assertTakeTurns(a: OpenModel, b: OpenModel, remedy: string): void {
  if (canTakeTurns(a, b)) return;
  const { host } = b.model.server;
  throw new InputError(`swapgate cannot switch models on ${host}, nor confirm that one is unloaded.`, remedy);
}

export function assertComparable(baseline: OpenModel, candidate: OpenModel): void {
  const [before, after] = [setupOf(baseline), setupOf(candidate)];
  const isOneModel = isSameModel(before, after) && before.server.host === after.server.host;
  if (isOneModel && !canTakeTurns(baseline, candidate)) throw oneModelError(before, after, TWO_RECORDS);
  assertTakeTurns(baseline, candidate, TWO_RECORDS);
  if (isOneModel && isSameSetup(before, after)) {
    const remedy = "Name two models. To compare one with its earlier self, give a record of it.";
    throw oneModelError(before, after, remedy);
  }
}
