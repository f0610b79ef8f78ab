import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import type { Checker } from "../../checks/checker.js";
import type { Subject } from "../../config/subject.js";
import type { Model } from "../../models/model.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { headerFor, type RecordedSettings } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import { Runner } from "../../runner/runner.js";
import { settingWarnings } from "../../runner/warm.js";
import { sha256OfJson } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { answerCases } from "./answers.js";
import { BUILT_IN_PROMPTS, determinismCase } from "./determinism.js";
import { OVERLONG_ID, probeOverlong } from "./overlong.js";
import type { GuardHeader, GuardRecord, GuardResult, Guardrail } from "./record.js";
import { isSamplingRail, sampleCase, sampleId, samplesFor } from "./sampling.js";
import { summarizeGuard } from "./summary.js";

/** Output limits that keep a rambling model brief, and are ample for any right answer. */
const BRIEF = { determinism: 48, format: 16, json: 160, json_constrained: 160 };

export interface GuardPlan extends Pick<Subject, "settings" | "process"> {
  guardrails: Guardrail[];
  /** For determinism. */
  prompts: readonly Case[];
  repeat: number;
  checker: Checker;
}

type Writer = RecordWriter<GuardHeader, GuardResult>;

/** One probe: what the record calls it, and how to get its result. */
interface Step {
  id: string;
  attempt: number;
  /** The id of a probe whose reply this one is made from. */
  basedOn?: string;
  take(): Promise<GuardResult>;
}

interface Session {
  plan: GuardPlan;
  runner: Runner;
  /** What is in force. */
  settings: RecordedSettings;
}

/** Runs the probes of the chosen guardrails. On a resumed record, only those missing or with an error. */
export async function runGuard(
  model: Model,
  plan: GuardPlan,
  writer: Writer,
  control: Control,
): Promise<GuardRecord> {
  const { guardrails, prompts, repeat } = plan;
  const runner = new Runner(model, { ...plan, ...control, testsServer: true });
  const start = await runner.startPass();
  writer.begin({
    ...(await headerFor("guard", model, start.settings)),
    guardrails,
    prompts: prompts.map(({ id }) => id),
    prompts_hash: sha256OfJson(prompts.map((each) => [each.id, promptHash(each)])),
    repeat,
    prompt_cache: start.cache,
  });
  for (const text of settingWarnings(model, plan.settings, start))
    control.onProgress?.({ type: "warning", text });

  const session = { plan, runner, settings: start.settings };
  const overlong: Step = {
    id: OVERLONG_ID,
    attempt: 1,
    take: () =>
      probeOverlong(model, { ...DEFAULT_SETTINGS, ...plan.settings }, start.loaded.context, control.signal),
  };
  const isDue = (id: string, attempt: number): boolean =>
    (writer.stored(id, attempt)?.status ?? "error") === "error";
  const pending = [
    ...(guardrails.includes("determinism_cold") ? coldSteps(session) : []),
    ...(guardrails.includes("determinism_warm") ? warmSteps(session) : []),
    ...answerSteps(session),
    ...samplingSteps(session, writer),
    ...(guardrails.includes("overlong_prompt") ? [overlong] : []),
  ].filter(({ id, attempt, basedOn = id }) => isDue(id, attempt) || isDue(basedOn, attempt));

  for (const [done, { take }] of pending.entries()) {
    control.onProgress?.({ type: "advance", label: "Probes", done, total: pending.length });
    writer.append(await take());
  }
  return writer.finish(summarizeGuard);
}

/** Pass after pass over the prompts, with the cache emptied between passes. */
function coldSteps(session: Session): Step[] {
  const { plan, runner } = session;
  const cases = plan.prompts.map((prompt) => determinismCase("determinism_cold", promptIn(session, prompt)));
  let pass = 1;
  return attempts(plan).flatMap((attempt) =>
    cases.map((testCase) => ({
      id: testCase.id,
      attempt,
      take: async () => {
        if (pass !== attempt) await runner.startPass();
        pass = attempt;
        return runner.attempt(testCase, attempt);
      },
    })),
  );
}

/** Each prompt several times in a row, after one sending that only fills the cache. */
function warmSteps(session: Session): Step[] {
  const { plan, runner } = session;
  return plan.prompts.flatMap((prompt) => {
    const testCase = determinismCase("determinism_warm", promptIn(session, prompt));
    let primed: Promise<unknown> | undefined;
    return attempts(plan).map((attempt) => ({
      id: testCase.id,
      attempt,
      take: async () => {
        primed ??= runner.attempt(limited(testCase, 1), attempt, { warm: true });
        await primed;
        return runner.attempt(testCase, attempt, { warm: true });
      },
    }));
  });
}

function answerSteps(session: Session): Step[] {
  const { plan, runner } = session;
  return (["format", "json", "json_constrained"] as const)
    .filter((rail) => plan.guardrails.includes(rail))
    .flatMap((rail) => answerCases(rail).map((testCase) => withRoom(session, testCase, BRIEF[rail])))
    .map((testCase) => ({ id: testCase.id, attempt: 1, take: () => runner.attempt(testCase, 1) }));
}

function samplingSteps({ plan, runner }: Session, writer: Writer): Step[] {
  return samplesFor(plan.guardrails.filter(isSamplingRail)).map((sample) => ({
    id: sampleId(sample),
    attempt: 1,
    basedOn: sample === "stopped" ? sampleId("greedy") : undefined,
    take: () => runner.attempt(sampleCase(sample, writer.stored(sampleId("greedy"))?.output ?? ""), 1),
  }));
}

function attempts({ repeat }: GuardPlan): number[] {
  return Array.from({ length: repeat }, (_, index) => index + 1);
}

/** The user's own prompts are answered in full. */
function promptIn(session: Session, prompt: Case): Case {
  return BUILT_IN_PROMPTS.includes(prompt) ? brief(session, prompt, BRIEF.determinism) : prompt;
}

/** A model that reasons first needs its whole limit, and a limit that the user set stands. */
function brief({ plan, settings }: Session, testCase: Case, tokens: number): Case {
  return settings.think === "off" && plan.settings.max_tokens === undefined
    ? limited(testCase, tokens)
    : testCase;
}

/** Under a smaller limit of the user's, a right answer would be cut, and the model or the server blamed for it. */
function withRoom(session: Session, testCase: Case, tokens: number): Case {
  const { max_tokens: chosen } = session.plan.settings;
  if (chosen === undefined) return brief(session, testCase, tokens);
  return limited(
    testCase,
    Math.max(chosen, session.settings.think === "off" ? tokens : DEFAULT_SETTINGS.max_tokens),
  );
}

function limited(testCase: Case, max_tokens: number): Case {
  return { ...testCase, settings: { ...testCase.settings, max_tokens } };
}
