import { z } from "zod";
import type { Config } from "../config/config.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import { rescore } from "../evals/gate/rescore.js";
import { summarizeRun } from "../evals/gate/summary.js";
import { storeImages } from "../records/images.js";
import { readFinished } from "../records/read.js";
import { defaultRecordPath } from "../records/writer.js";
import { defined } from "../support/collections.js";
import type { Control } from "../support/progress.js";
import { excerpt } from "../support/text.js";
import {
  assertKeepsConfig,
  assertSharesCases,
  type InheritingChoices,
  inheritedFrom,
  inheritedSchema,
} from "./inherited.js";
import { withRecord } from "./measure.js";
import { loadProject } from "./project.js";

export interface RescoreChoices extends InheritingChoices {
  out?: string;
  require?: string[];
}

const selectionSchema = z.object({ only: z.array(z.string()) }).partial();

/** Writes a new record, in which the stored answers are judged by the current checks. */
export async function rescoreRecord(
  path: string,
  given: RescoreChoices,
  config: Config,
  control: Control,
): Promise<GateRecord> {
  const stored = await readFinished(path, GATE_RECORD);
  const { spec, invocation, model } = stored.header;
  const { only } = selectionSchema.parse(invocation?.options ?? {});
  assertKeepsConfig(stored, given);
  const choices = { ...inheritedFrom(stored), ...given };
  const { suite, checker } = await loadProject(choices, config, control);
  const cases = suite.cases.filter(({ id, job }) => !only || only.includes(id) || only.includes(job));
  assertSharesCases(stored, cases);
  const { header, results, drifted, removed, added } = await rescore(stored, {
    cases,
    suite: suite.cases,
    checker,
    rules: config,
  });
  assertKnownJobs(given.require, header.jobs);

  function warnOf(ids: string[], what: string): void {
    const text = `These cases ${what}: ${excerpt(ids.join(", "), 400)}`;
    if (ids.length > 0) control.onProgress?.({ type: "warning", text });
  }
  warnOf(drifted, "have another prompt now, so they count as not run");
  warnOf(removed, "are no longer among the cases, and are left out");
  warnOf(added, "are not in the record, so they count as not run");

  const now = inheritedSchema.parse(choices);
  const destination = {
    path: given.out ?? defaultRecordPath(`${model.name}-rescored`),
    spec: spec && {
      ...spec,
      cases: now.cases ?? config.cases,
      max_memory: now.maxMemory,
      flag_tables: now.flagTables ?? config.flag_tables,
    },
    invocation: invocation && { ...invocation, options: { ...invocation.options, ...defined(now) } },
  };
  return withRecord(GATE_RECORD, destination, control, async (writer) => {
    writer.begin(header);
    storeImages(destination.path, cases);
    for (const result of results) writer.append(result);
    return writer.finish(summarizeRun);
  });
}
