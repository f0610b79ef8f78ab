import type {
  Generation,
  Likelihood,
  LikelihoodRequest,
  Measured,
  Outcome,
  Prompt,
  Rolling,
  Scorer,
  Watch,
} from "../scoring/scorer.js";
import { SetupError } from "../support/errors.js";
import type { Item } from "./dataset.js";
import { GENERATED_METRIC, type Grade, gradeLikelihoods, gradePassage, gradeReply } from "./grade.js";
import type { Prompts } from "./prompts.js";
import { type ItemResult, type Measure, resultOf } from "./result.js";
import type { OpenQuestion, Question, Task } from "./task.js";

interface Evaluation {
  signal?: AbortSignal;
  /** Called for each item as soon as it is known, which is not in the order given. */
  onResult(result: ItemResult): void;
}

interface Operation<Request, Value> {
  requestsOf(item: Item): Promise<Request[]>;
  send(requests: Request[], watch: Watch<Value>): Promise<unknown>;
  grade(question: Question, values: Value[]): Grade;
}

/** Enough for the scorer to share prefixes, and few enough that long prompts take little memory. */
const BATCH_ITEMS = 256;
const LETTER_SETTINGS: OpenQuestion["settings"] = { max_tokens: 32 };

/** Throws when the method cannot score such items at all. */
export function measureOf(task: Task, items: readonly Item[], { scoring }: Scorer): Measure {
  const type = items[0]?.question.type;
  const { method, reason } = scoring;
  const asDefined = { task: task.name, scoring: method, metrics: task.metrics };
  if (type === "generate_until") return { ...asDefined, scoring: "generated" };
  if (method === "generated" && type === "multiple_choice")
    return { ...asDefined, metrics: [GENERATED_METRIC] };
  if (method === "exact" || (method === "bounded" && type !== "loglikelihood_rolling")) return asDefined;
  throw new SetupError(
    `${task.name} needs exact log-likelihoods, and scoring is ${method}. ${reason}`,
    "Use a GGUF file, a local Ollama, llama-server or vLLM, with --scoring exact.",
  );
}

/** Scores items of one task. A request that fails makes its item an error, never a wrong answer. */
export async function evaluateItems(
  scorer: Scorer,
  prompts: Prompts,
  items: readonly Item[],
  { signal, onResult }: Evaluation,
): Promise<void> {
  if (items.length === 0) return;
  const measure = measureOf(prompts.task, items, scorer);

  async function run<Request, Value extends Measured>(operation: Operation<Request, Value>): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH_ITEMS) {
      signal?.throwIfAborted();
      const slots: { request: Request; fill(outcome: Outcome<Value>): void }[] = [];
      for (const item of items.slice(start, start + BATCH_ITEMS)) {
        const requests = await operation.requestsOf(item);
        const fill = collector<Outcome<Value>>(requests.length, (outcomes) => {
          onResult(resultOf(item, measure, outcomes, operation.grade));
        });
        slots.push(...requests.map((request, index) => ({ request, fill: fill(index) })));
      }
      const requests = slots.map(({ request }) => request);
      await operation.send(requests, { signal, onOutcome: (index, outcome) => slots[index]?.fill(outcome) });
    }
  }

  if (measure.scoring === "generated") return run(byGeneration(scorer, prompts));
  return items[0]?.question.type === "loglikelihood_rolling"
    ? run(byPassage(scorer))
    : run(byLikelihood(scorer, prompts));
}

function byLikelihood(scorer: Scorer, prompts: Prompts): Operation<LikelihoodRequest, Likelihood> {
  const { chat_template } = prompts.style;
  return {
    requestsOf: (item) => {
      const answers = answersOf(item.question, chat_template ? "" : prompts.delimiter);
      const pairs = prompts.of(item).map(async ({ messages, plain }, index) => ({
        context: chat_template ? await scorer.applyChatTemplate(messages, true) : plain,
        continuation: answers[index] ?? "",
      }));
      return Promise.all(pairs);
    },
    send: (pairs, watch) => scorer.loglikelihood(pairs, watch),
    grade: gradeLikelihoods,
  };
}

function byGeneration(scorer: Scorer, prompts: Prompts): Operation<Prompt, Generation> {
  const { chat_template, settings } = prompts.style;
  return {
    requestsOf: async (item) => {
      const { question } = item;
      const isOpen = question.type === "generate_until";
      const own = isOpen ? question.settings : LETTER_SETTINGS;
      const stop = [...(own.stop ?? []), ...(settings?.stop ?? [])];
      return (isOpen ? prompts.of(item) : prompts.lettered(item)).map(({ messages, plain }) => ({
        // A server without log-probabilities often has no plain completions either.
        input: (chat_template ?? !isOpen) ? messages : plain,
        settings: { ...own, ...settings, stop },
      }));
    },
    send: (requests, watch) => scorer.generateUntil(requests, watch),
    grade: (question, replies) => gradeReply(question, replies, settings?.max_tokens !== undefined),
  };
}

function byPassage(scorer: Scorer): Operation<string, Rolling> {
  return {
    requestsOf: async ({ question }) => (question.type === "loglikelihood_rolling" ? [question.text] : []),
    send: (texts, watch) => scorer.loglikelihoodRolling(texts, watch),
    grade: gradePassage,
  };
}

/** The harness puts the delimiter before a choice, but not before the target of a `loglikelihood` task. */
function answersOf(question: Question, delimiter: string): string[] {
  if (question.type === "multiple_choice") return question.options.map(({ answer }) => delimiter + answer);
  return question.type === "loglikelihood" ? [question.answer] : [];
}

/** Gives each of an item's requests a place to report to, and calls `done` when all have. */
function collector<T>(count: number, done: (all: T[]) => void): (index: number) => (one: T) => void {
  const all: T[] = [];
  let missing = count;
  return (index) => (one) => {
    all[index] = one;
    missing -= 1;
    if (missing === 0) done(all);
  };
}
