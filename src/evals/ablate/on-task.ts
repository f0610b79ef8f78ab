import { openScorer } from "../../scoring/open.js";
import type { Method, Scorer, ScorerOptions } from "../../scoring/scorer.js";
import { rounded } from "../../stats/percentile.js";
import { defined } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import { findTask } from "../../tasks/catalogue.js";
import { type Dataset, loadDataset, type Selection } from "../../tasks/dataset.js";
import { evaluateItems, measureOf } from "../../tasks/evaluate.js";
import { isRate } from "../../tasks/metrics.js";
import { type Prompts, preparePrompts, type Style } from "../../tasks/prompts.js";
import { type ItemResult, itemHash } from "../../tasks/result.js";
import type { Task } from "../../tasks/task.js";
import { fingerprint } from "./fingerprint.js";
import type { Answer, Design } from "./record.js";
import type { Experiment, Trial } from "./run.js";
import { defaultTaskVariants, readTaskVariants } from "./task-variants.js";
import { refuseIdentical } from "./variants.js";

export interface TaskRequest {
  /** A built-in task's name, or the path of a task file. */
  task: string;
  selection: Selection;
  style: Style;
  /** A variants file, in place of the four default ones. */
  variants?: string;
}

/** By the name of the variant, the baseline first. */
type Prepared = Map<string, Prompts>;

type TaskDesign = Extract<Design, { on: "task" }>;

export const MMLU_SELECTION = {
  limit: 50,
  subjects: [
    "high_school_biology",
    "college_computer_science",
    "high_school_mathematics",
    "marketing",
    "philosophy",
  ],
};

/** Reads and checks everything that does not need the model. */
export async function planOnTask(request: TaskRequest, options: ScorerOptions): Promise<Experiment> {
  const task = await findTask(request.task);
  if (!task.metrics.some(isRate)) {
    throw new InputError(
      `${task.name} has no right answers, so there is no accuracy to compare.`,
      "Use swapgate bench for a perplexity.",
    );
  }
  const dataset = withoutLeaks(await loadDataset(task, selectionFor(task, request.selection), options));
  const variants = await prepareVariants(request, dataset);

  async function identify(methods: readonly Method[]): Promise<TaskDesign["variants"]> {
    const identified = [];
    for (const [name, prompts] of variants) {
      const hashes = methods.map((method) => fingerprint(prompts, dataset.items, method, options.settings));
      identified.push({ name, changes: prompts.style, hash: (await Promise.all(hashes)).join() });
    }
    refuseIdentical(
      identified,
      request.variants === undefined
        ? "Give --shots a number above 0, or define other variants with --variants."
        : "Change or remove it. Settings matter only where the model writes its answers.",
    );
    return identified;
  }
  // How a multiple-choice question is put depends on the model, so some variants prove identical only once it is open.
  await identify(dataset.items[0]?.question.type === "multiple_choice" ? ["exact", "generated"] : ["exact"]);

  return async (model) => {
    const scorer = await openScorer(model, options);
    try {
      return {
        design: { ...describe(dataset, scorer), variants: await identify([scorer.scoring.method]) },
        settings: { ...options.settings, context: await scorer.context() },
        items: dataset.items.map(({ id }) => id),
        ask: asking(scorer, dataset, variants, options.signal),
        close: () => scorer.close(),
      };
    } catch (error) {
      await scorer.close();
      throw error;
    }
  };
}

function selectionFor(task: Task, selection: Selection): Selection {
  if (!task.subjects) {
    if (!selection.subjects) return selection;
    throw new InputError(`--subjects was given, but ${task.name} has no subjects.`, "Only mmlu does.");
  }
  const {
    subjects = MMLU_SELECTION.subjects,
    sample,
    limit = sample ? undefined : MMLU_SELECTION.limit,
  } = selection;
  return { ...selection, limit, subjects: subjects.includes("all") ? undefined : subjects };
}

/** A task file without a split for examples would otherwise take them from the scored rows. */
function withoutLeaks(dataset: Dataset): Dataset {
  const { source, items } = dataset;
  const scored = new Set(items.map(({ row }) => sha256OfJson(row.fields)));
  const rows: typeof source.rows = async (split, subject) =>
    (await source.rows(split, subject)).filter(({ fields }) => !scored.has(sha256OfJson(fields)));
  return { ...dataset, source: { ...source, rows } };
}

async function prepareVariants({ variants: path, style }: TaskRequest, dataset: Dataset): Promise<Prepared> {
  const variants = path === undefined ? defaultTaskVariants(dataset, style) : readTaskVariants(path, style);
  const prepared: Prepared = new Map();
  for (const { name, changes } of variants) {
    const prompts = await preparePrompts(dataset, changes).catch((error: unknown) => {
      throw error instanceof InputError
        ? new InputError(`Variant "${name}": ${error.message}`, error.remedy)
        : error;
    });
    prepared.set(name, prompts);
  }
  return prepared;
}

function describe({ task, source, items }: Dataset, scorer: Scorer): Omit<TaskDesign, "variants"> {
  const { metrics, scoring } = measureOf(task, items, scorer);
  return {
    on: "task",
    task: task.name,
    metric: metrics.find(isRate) ?? "",
    scoring: { method: scoring, source: scorer.scoring.source },
    data: { origin: source.origin, revision: source.revision },
    items: items.length,
    items_hash: sha256OfJson([task.definition, items.map(({ id, question }) => id + itemHash(question))]),
  };
}

function asking(scorer: Scorer, { items }: Dataset, variants: Prepared, signal?: AbortSignal): Trial["ask"] {
  let charged = scorer.usage();
  /** The scorer's work since the last item that needed any. */
  function charge(): Answer["cost"] {
    const before = charged;
    charged = scorer.usage();
    return {
      requests: charged.requests - before.requests,
      ms: rounded(charged.computeMs - before.computeMs),
    };
  }
  return async (variant, wanted, onAnswer) => {
    const prompts = variants.get(variant);
    if (!prompts) return;
    const selected = items.filter(({ id }) => wanted.has(id));
    await evaluateItems(scorer, prompts, selected, {
      signal,
      onResult: (result) => onAnswer(answerOf(result, result.cached ? null : charge())),
    });
  };
}

function answerOf(result: ItemResult, cost: Answer["cost"]): Answer {
  const { id, subject, status, question, expected, prediction, truncated, prompt_tokens } = result;
  const { logprobs, output, error } = result;
  return {
    item: id,
    subject,
    status: status === "measured" ? "undecided" : status,
    question,
    expected,
    prediction,
    ...defined({ logprobs, output, error }),
    truncated,
    prompt_tokens,
    cost: status === "error" ? null : cost,
  };
}
