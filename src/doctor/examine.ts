import type { Case } from "../cases/case.js";
import type { Checker } from "../checks/checker.js";
import type { Subject } from "../config/subject.js";
import { type Gpu, listGpus } from "../machine/gpu.js";
import type { Model } from "../models/model.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import { type Header, headerFor } from "../records/header.js";
import type { CaseResult } from "../runner/result.js";
import { Runner } from "../runner/runner.js";
import { settingWarnings, type WarmModel } from "../runner/warm.js";
import { openScorer } from "../scoring/open.js";
import type { Scoring } from "../scoring/scorer.js";
import type { Control } from "../support/progress.js";

const SAMPLE_TOKENS = 32;

const OPEN_QUESTION: Case = {
  id: "open",
  job: "doctor",
  critical: true,
  prompt: "Describe the sea in two sentences.",
};
const INSTRUCTION: Case = {
  ...OPEN_QUESTION,
  id: "instruction",
  prompt: "What is the capital of France? Reply with one word.",
  must_match: ["(?i)^paris\\.?$"],
};

/** All that was seen, before any of it is judged. */
export interface Examination {
  header: Header;
  warm: WarmModel;
  settingWarnings: string[];
  /** An open question twice, then an instruction. */
  samples: [CaseResult, CaseResult, CaseResult];
  gpus: Gpu[];
  scoring: Scoring;
}

export async function examine(
  model: Model,
  plan: Pick<Subject, "settings" | "process"> & { checker: Checker },
  control: Control,
): Promise<Examination> {
  // Reasoning would use up a short sample before any answer.
  const settings = { think: "off" as const, ...plan.settings };
  const runner = new Runner(model, { ...plan, settings, ...control });
  const warm = await runner.startPass();
  const max_tokens = warm.settings.think === "on" ? undefined : SAMPLE_TOKENS;
  const ask = (testCase: Case, attempt: number): Promise<CaseResult> =>
    runner.attempt(max_tokens ? { ...testCase, settings: { max_tokens } } : testCase, attempt);
  return {
    header: await headerFor("doctor", model, warm.settings),
    warm,
    settingWarnings: settingWarnings(model, plan.settings, {
      ...warm,
      loaded: { ...warm.loaded, hasChatTemplate: null },
    }),
    samples: [await ask(OPEN_QUESTION, 1), await ask(OPEN_QUESTION, 2), await ask(INSTRUCTION, 1)],
    gpus: await listGpus(),
    scoring: await scoringOf(model, { ...DEFAULT_SETTINGS, ...plan.settings }, control),
  };
}

async function scoringOf(model: Model, settings: Settings, control: Control): Promise<Scoring> {
  const scorer = await openScorer(model, { settings, cache: false, ...control });
  await scorer.close();
  return scorer.scoring;
}
