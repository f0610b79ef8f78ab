import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promptHash } from "../../../cases/hashes.js";
import { describeHardware } from "../../../machine/hardware.js";
import { DEFAULT_SETTINGS } from "../../../models/settings.js";
import type { Header } from "../../../records/header.js";
import { readHeader, readRecord } from "../../../records/read.js";
import { runId } from "../../../records/votes.js";
import { outcomesOf } from "../../../runner/outcome.js";
import { InputError } from "../../../support/errors.js";
import { sha256OfJson } from "../../../support/hash.js";
import { VERSION } from "../../../support/version.js";
import { INCUMBENTS_FOLDER } from "../incumbents.js";
import { describeCases, GATE_RECORD, type GateRecord } from "../record.js";
import type { GatePlan } from "../run.js";
import { type Contender, canUnload, isSameSetup, setupOf } from "./contender.js";
import { machineOf } from "./differences.js";

const RUNS_FOLDER = "runs";

export interface StoredRun {
  record: GateRecord;
  /** Otherwise it was interrupted or has errors, and resuming it gives the rest. */
  isWhole: boolean;
}

/** The newest run that measured just what this contender would, other than the runs in `taken`. */
export async function findStoredRun(
  contender: Contender,
  taken: readonly Header[],
): Promise<StoredRun | null> {
  const { model, plan } = contender;
  // Without these, the weights or the server may have changed unseen.
  if (model.identity.digest === null || model.server.version === null) return null;
  const machine = machineOf({ server: model.server, hardware: await describeHardware() });
  // A server that cannot unload has its model loaded already, with a context of its own choosing.
  const fixed = canUnload(model) ? null : await model.load({ ...DEFAULT_SETTINGS, ...plan.settings });
  const isLikely = (header: Header): boolean =>
    header.command === GATE_RECORD.command &&
    header.swapgate === VERSION &&
    header.model.name === model.identity.name &&
    header.model.digest === model.identity.digest &&
    machineOf(header) === machine &&
    (fixed === null || header.settings.context === fixed.context) &&
    header.invocation?.options.threads === contender.invocation?.options.threads &&
    !taken.some((other) => runId(other) === runId(header));

  for (const path of await newestFirst(isLikely)) {
    const record = await readRecord(path, GATE_RECORD).catch(passOver);
    if (!record || record.header.rescored_from || !isSameSetup(record.header, setupOf(contender))) continue;
    if (lacksMemory(record, plan)) continue;
    if (answersEverything(record, plan)) return { record, isWhole: true };
    if (dirname(path) === RUNS_FOLDER && canComplete(record, contender)) return { record, isWhole: false };
  }
  return null;
}

async function newestFirst(isWanted: (header: Header) => boolean): Promise<string[]> {
  const found: { path: string; time: number }[] = [];
  for (const folder of [RUNS_FOLDER, INCUMBENTS_FOLDER]) {
    const names = await readdir(folder).catch(() => []);
    for (const path of names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name))) {
      const header = await readHeader(path).catch(passOver);
      if (header && isWanted(header)) found.push({ path, time: Date.parse(header.started_at) });
    }
  }
  return found.sort((a, b) => b.time - a.time).map(({ path }) => path);
}

/** A damaged or foreign file is no reason to stop: the model is measured instead. */
function passOver(error: unknown): null {
  if (error instanceof InputError) return null;
  throw error;
}

/** Changed checks can be applied to a stored answer, unless it was cut off under the old ones. */
function answersEverything(record: GateRecord, { cases, checker, repeat }: GatePlan): boolean {
  if (!record.finished || record.header.repeat < repeat) return false;
  const outcomes = new Map(outcomesOf(record.results).map((outcome) => [outcome.id, outcome]));
  return cases.every((testCase) =>
    outcomes
      .get(testCase.id)
      ?.attempts.every(
        ({ status, prompt_hash, checks_hash, finish_reason }) =>
          status !== "error" &&
          prompt_hash === promptHash(testCase) &&
          (finish_reason !== "abandoned" || checks_hash === checker.hashOf(testCase)),
      ),
  );
}

/** Naming the process is the remedy for unmeasured memory, so it has to bring a new measurement. */
function lacksMemory({ results }: GateRecord, { process: { pid, container } }: GatePlan): boolean {
  return (pid ?? container) !== undefined && results.every(({ peak_memory_mb }) => peak_memory_mb === null);
}

/** Whether the record was started on just what this contender would measure. */
export function canComplete({ header }: GateRecord, contender: Contender): boolean {
  if (!isSameSetup(header, setupOf(contender))) return false;
  const { cases, checker, rules, repeat } = contender.plan;
  const planned = { ...header, ...describeCases(cases, checker, rules), repeat };
  return sha256OfJson(GATE_RECORD.plan(header)) === sha256OfJson(GATE_RECORD.plan(planned));
}
