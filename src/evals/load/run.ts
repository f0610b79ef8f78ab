import { setMaxListeners } from "node:events";
import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import type { Subject } from "../../config/subject.js";
import type { Model } from "../../models/model.js";
import { DEFAULT_SETTINGS, type Settings } from "../../models/settings.js";
import { headerFor } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import { loadAndWarm, settingWarnings } from "../../runner/warm.js";
import { SetupError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { countOf } from "../../support/text.js";
import { CellRunner, type Workload } from "./cell.js";
import { type Cell, cellId, LOAD_DEFAULTS } from "./plan.js";
import { builtInCase, DEFAULT_STOP } from "./prompts.js";
import { finishedCells, type LoadHeader, type LoadRecord, type LoadResult } from "./record.js";
import { summarizeLoad } from "./summary.js";

export interface LoadPlan
  extends Pick<Subject, "settings" | "process">,
    Pick<Workload, "requests" | "timeoutMs" | "limits"> {
  cells: Cell[];
  /** For the cells whose prompt is `cases`. */
  cases: readonly Case[];
  longWords: number;
  maxSeconds: number;
}

type Writer = RecordWriter<LoadHeader, LoadResult>;

/** Runs the cells one after another, for at most `maxSeconds`. A resumed record keeps its finished cells. */
export async function runLoad(
  model: Model,
  plan: LoadPlan,
  writer: Writer,
  control: Control,
): Promise<LoadRecord> {
  const abort = new AbortController();
  const signal = AbortSignal.any([abort.signal, ...(control.signal ? [control.signal] : [])]);
  setMaxListeners(0, signal);
  signal.throwIfAborted();
  const outOfTime = new SetupError(
    `The load test reached its limit of ${countOf(plan.maxSeconds, "second")}.`,
    "Raise --max-time, or ask for fewer cells or requests.",
  );
  const deadline = setTimeout(() => abort.abort(outOfTime), plan.maxSeconds * 1000);

  try {
    await runCells(model, plan, writer, { ...control, signal });
    return writer.finish(summarizeLoad);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(deadline);

    // After a failure, other clients may still be sending.
    abort.abort();
  }
}

async function runCells(
  model: Model,
  plan: LoadPlan,
  writer: Writer,
  control: Control & { signal: AbortSignal },
): Promise<void> {
  const workload = workloadOf(plan);
  const { settings, cases } = workload;
  control.onProgress?.({ type: "status", text: `Loading ${model.identity.name}` });
  const warm = await loadAndWarm(model, { ...settings, stop: [] }, plan.process, control);
  writer.begin({
    ...(await headerFor("load", model, { ...warm.settings, stop: settings.stop })),
    cells: plan.cells,
    requests: plan.requests,
    timeout_ms: plan.timeoutMs,
    prompts_hash: sha256OfJson(
      Object.values(cases).flatMap((group) => group.map((each) => [promptHash(each), each.limit_ms])),
    ),
    limits: plan.limits,
  });
  for (const text of settingWarnings(model, plan.settings, warm))
    control.onProgress?.({ type: "warning", text });

  const earlier = writer.record?.results ?? [];
  const finished = new Set(writer.record && finishedCells(writer.record).map(({ cell }) => cellId(cell)));
  const pending = plan.cells.filter((cell) => !finished.has(cellId(cell)));
  if (pending.length === 0) return;

  const runner = new CellRunner(model, workload, warm.meter, control.signal);
  const total = pending.length * plan.requests;
  const size = `${countOf(pending.length, "cell")} of ${countOf(plan.requests, "request")}`;
  const estimate = describeEstimate(await runner.estimateMs(pending), plan.maxSeconds);
  control.onProgress?.({ type: "status", text: `${size}: ${estimate}` });

  const attempt = earlier.reduce((latest, result) => Math.max(latest, result.attempt), 0) + 1;
  let done = 0;
  for (const cell of pending) {
    await runner.run(cell, (result) => {
      writer.append({ type: "result", attempt, ...result });
      done += 1;
      control.onProgress?.({ type: "advance", label: "Requests", done, total });
    });
  }
}

function workloadOf(plan: LoadPlan): Workload {
  // The user's own prompts get the room that they get in the gate.
  const max_tokens = plan.cases.length > 0 ? DEFAULT_SETTINGS.max_tokens : LOAD_DEFAULTS.maxTokens;
  const stop = plan.settings.stop?.length ? plan.settings.stop : DEFAULT_STOP;
  const settings: Settings = { ...DEFAULT_SETTINGS, max_tokens, ...plan.settings, stop };
  const cases = {
    short: [builtInCase("short", plan.longWords)],
    long: [builtInCase("long", plan.longWords)],
    cases: plan.cases,
  };
  return { ...plan, settings, cases };
}

function describeEstimate(ms: number | null, maxSeconds: number): string {
  const inWords = (seconds: number): string =>
    seconds < 120 ? countOf(Math.ceil(seconds), "second") : countOf(Math.round(seconds / 60), "minute");
  const bound = `It stops after ${inWords(maxSeconds)} (--max-time).`;
  if (ms === null) return `no estimate of the time, since a trial request failed. ${bound}`;
  return `estimated at ${inWords(ms / 1000)}, less if requests run in parallel. ${bound}`;
}
