import type { Case } from "../../cases/case.js";
import { isPassing } from "../../checks/status.js";
import { type Model, ModelError } from "../../models/model.js";
import { isOutOfMemory } from "../../models/out-of-memory.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import type { RecordWriter } from "../../records/writer.js";
import { duration } from "../../report/units.js";
import { outcomesOf } from "../../runner/outcome.js";
import type { CaseResult } from "../../runner/result.js";
import { Runner } from "../../runner/runner.js";
import { highest, lowest, median, rounded } from "../../stats/percentile.js";
import { SetupError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { countOf } from "../../support/text.js";
import { type Asker, promptTokens, type Question } from "./asker.js";
import { causeOfBlock, causeOfLimit, limitIn } from "./causes.js";
import { depthOf, hasDepth } from "./lengthen.js";
import type { ContextPlan, JobPlan } from "./plan.js";
import {
  type CaseLine,
  type ContextHeader,
  type ContextResult,
  DEPTHS,
  OWN_LENGTH,
  type Trial,
} from "./record.js";

const WINDOW_STEP = 256;
const LEAST_REPLY_TOKENS = 64;

export interface Sitting extends Control {
  model: Model;
  plan: ContextPlan;
  asker: Asker;
  writer: RecordWriter<ContextHeader, ContextResult>;
  /** The window for the cases as they are written. */
  baseWindow: number;
  /** The most that the server has been seen to give, when it was asked for more. */
  cap?: number;
}

type Ruling = Pick<Trial, "verdict" | "cause" | "reasons"> & Partial<Pick<Trial, "window" | "room">>;

export function roundedWindow(tokens: number): number {
  return Math.ceil(tokens / WINDOW_STEP) * WINDOW_STEP;
}

/** The most that one of these cases may write. */
export function outputLimit(cases: readonly Case[], { settings }: ContextPlan): number {
  const usual = settings.max_tokens ?? DEFAULT_SETTINGS.max_tokens;
  return cases.reduce((most, testCase) => Math.max(most, testCase.settings?.max_tokens ?? usual), 0);
}

/** Tries one job at one length after another. */
export class JobTrials {
  readonly #job: JobPlan;
  readonly #sitting: Sitting;
  /** These cases are asked first, since they are the likeliest to end a trial early. */
  readonly #failedBefore = new Set<string>();
  /** What the replies to the cases as written added to their prompts, at most. */
  #replyTokens = 0;
  #last: Trial | undefined;

  constructor(job: JobPlan, sitting: Sitting) {
    this.#job = job;
    this.#sitting = sitting;
  }

  async run(target: number, attempt: number): Promise<Trial> {
    const { writer } = this.#sitting;
    const { job } = this.#job;
    const id = JSON.stringify([job, target]);
    const questions = this.#questions(target, attempt);
    const stored = writer.stored(id, attempt);
    if (stored?.kind === "trial" && stored.verdict !== "undecided") {
      for (const line of questions.flatMap((question) => this.#stored(question) ?? [])) this.#learn(line);
      this.#last = stored;
      return stored;
    }

    const results: CaseResult[] = [];
    const found = await this.#judge(questions, results).catch((error: unknown): Ruling => {
      if (!(error instanceof ModelError && isOutOfMemory(error.message))) throw error;
      return { verdict: "blocked", cause: "memory", reasons: [error.message] };
    });
    const outcomes = outcomesOf(results);
    const counted = results.filter(
      (result) => !limitIn(result) || result.findings.some(({ code }) => code === "context_full"),
    );
    // An abandoned or refused request has no count, and its length is then only known as aimed at.
    const tokens = counted.map(promptTokens);
    const isCounted =
      found.verdict === "usable" || (counted.length === results.length && !tokens.includes(null));
    const trial: Trial = {
      ...{ type: "result", id, attempt, kind: "trial", job, target, window: null, room: null, ...found },
      decisive: found.verdict !== "blocked" || attempt > 1 || typeof found.room === "number",
      shortest_tokens: isCounted ? lowest(tokens) : null,
      longest_tokens: isCounted ? highest(tokens) : null,
      asked: outcomes.length,
      passed: outcomes.filter(({ status }) => isPassing(status)).length,
      median_ttft_ms: rounded(median(results.map(({ ttft_ms }) => ttft_ms))),
      median_elapsed_ms: rounded(median(results.map(({ elapsed_ms }) => elapsed_ms))),
      peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
    };
    if (trial.verdict === "usable" && trial.longest_tokens === null) {
      throw new SetupError(
        "The server does not say how many tokens a prompt has, so no length can be measured.",
        "Use a server that reports its usage, or name the model's GGUF file.",
      );
    }
    writer.append(trial);
    this.#last = trial;
    return trial;
  }

  /** Asks until the job's verdict is known, and leaves in `results` what came back. */
  async #judge(questions: Question[], results: CaseResult[]): Promise<Ruling> {
    const { asker, writer, onProgress } = this.#sitting;
    const { job, judge } = this.#job;
    const { target = OWN_LENGTH, attempt = 1 } = questions[0] ?? {};
    const opened = await this.#open(target);
    if ("verdict" in opened) return opened;
    const { runner, window } = opened;
    const label = target === OWN_LENGTH ? `${job}, as written` : `${job} at ${countOf(target, "token")}`;
    onProgress?.({
      type: "status",
      text: label + (attempt > 1 ? ", again, to confirm" : this.#estimate(target, questions.length)),
    });

    const blocks = (some: readonly CaseResult[]): boolean => judge(outcomesOf(some)).verdict === "blocked";
    for (const [done, question] of questions.entries()) {
      onProgress?.({ type: "advance", label, done, total: questions.length });
      let line = this.#stored(question);
      if (!line || (line.result.status === "error" && !limitIn(line.result))) {
        const asked = await asker.ask(question, runner, window !== null);
        line = {
          type: "result",
          id: idOf(question),
          attempt,
          kind: "case",
          job,
          target,
          depth: question.depth,
          ...asked,
        };
        writer.append(line);
      }
      this.#learn(line);
      results.push(line.result);
      const limit = limitIn(line.result);
      if (limit)
        return { verdict: "blocked", cause: causeOfLimit(limit), reasons: [limit.explanation], window };
      if (line.result.status === "fail" && blocks(results)) break;
    }
    const { verdict, reasons } = judge(outcomesOf(results));
    const errors = new Set(verdict === "undecided" ? results.flatMap(({ error }) => error ?? []) : []);
    const cause = verdict === "blocked" ? causeOfBlock(results, blocks) : null;
    return { verdict, cause, reasons: [...reasons, ...[...errors].slice(0, 1)], window };
  }

  /** Loads the model with a window for this length. The window grows with it, so that memory does too. */
  async #open(target: number): Promise<{ runner: Runner; window: number | null } | Ruling> {
    const sitting = this.#sitting;
    const { model, plan, baseWindow, signal } = sitting;
    const limit = outputLimit(this.#job.cases, plan);
    const reply = Math.max(
      this.#replyTokens,
      Math.min(limit, Math.max(LEAST_REPLY_TOKENS, 2 * this.#replyTokens)),
    );
    const tooSmall = (): Ruling | undefined => {
      const { cap: window } = sitting;
      if (window === undefined || target === OWN_LENGTH || target + reply <= window) return undefined;
      const reasons = [
        `The server or the model fixes the context at ${countOf(window, "token")}, of which the reply needs ${reply}.`,
      ];
      return { verdict: "blocked", cause: "window", reasons, window, room: window - reply };
    };
    const known = tooSmall();
    if (known) return known;

    const context = Math.max(baseWindow, roundedWindow(target + Math.max(limit, reply)));
    const onProgress: Control["onProgress"] = (event) =>
      event.type !== "status" && sitting.onProgress?.(event);
    const runner = new Runner(model, {
      ...plan,
      settings: { ...plan.settings, context },
      signal,
      onProgress,
    });
    const { context: window } = (await runner.startPass()).loaded;
    if (window !== null && window < context) sitting.cap = window;
    return tooSmall() ?? { runner, window };
  }

  /** A case keeps its depth at every length. Where there are too few to cover the depths, each has them all. */
  #questions(target: number, attempt: number): Question[] {
    const { cases } = this.#job;
    const movable = new Map(cases.filter(hasDepth).map((testCase, index) => [testCase, index]));
    const questions = cases.flatMap((testCase) => {
      const turn = (movable.get(testCase) ?? 0) % DEPTHS.length;
      const wanted =
        movable.size < DEPTHS.length && target !== OWN_LENGTH ? DEPTHS : DEPTHS.slice(turn, turn + 1);
      const depths = new Set(wanted.map((depth) => depthOf(testCase, depth)));
      return [...depths].map((depth) => ({ testCase, depth, target, attempt }));
    });
    const urgency = ({ testCase }: Question): number =>
      2 * Number(testCase.critical) + Number(this.#failedBefore.has(testCase.id));
    return questions.sort((a, b) => urgency(b) - urgency(a));
  }

  #stored(question: Question): CaseLine | undefined {
    const line = this.#sitting.writer.stored(idOf(question), question.attempt);
    return line?.kind === "case" ? line : undefined;
  }

  #learn(line: CaseLine): void {
    const { result } = line;
    this.#sitting.asker.learn(line);
    if (result.status === "fail") this.#failedBefore.add(result.id);
    const { prompt_tokens, output_tokens } = result.steps?.at(-1) ?? result;
    const added = (prompt_tokens ?? 0) + (output_tokens ?? 0) - (promptTokens(result) ?? 0);
    if (line.target === OWN_LENGTH && isPassing(result.status))
      this.#replyTokens = Math.max(this.#replyTokens, added);
  }

  /** Scales the last trial's time to the first token by the length of the prompt, which gives a lower bound. */
  #estimate(target: number, questions: number): string {
    const { median_ttft_ms: first, median_elapsed_ms: whole, longest_tokens: tokens } = this.#last ?? {};
    if (!first || !whole || !tokens) return "";
    return `: about ${duration(questions * (whole + first * (target / tokens - 1)))}`;
  }
}

function idOf({ testCase, target, depth }: Question): string {
  return JSON.stringify([testCase.id, target, depth]);
}
