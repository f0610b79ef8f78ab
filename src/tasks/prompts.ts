import { z } from "zod";
import { requestSettingsSchema } from "../cases/written-settings.js";
import type { Message } from "../models/message.js";
import { InputError } from "../support/errors.js";
import { memoize } from "../support/memoize.js";
import { asCount, yesOrNo } from "../support/quantities.js";
import { atRow } from "./data/rows.js";
import type { Dataset, Item } from "./dataset.js";
import { chooseShots, type Example } from "./shots.js";
import { LETTERS, type MultipleChoice, type Question, type Task } from "./task.js";

/** How a task's questions are put. With nothing set, they are put as lm-evaluation-harness puts them. */
export const styleSchema = z
  .strictObject({
    shots: asCount(z.int().min(0)).describe("Solved examples before each question"),
    instruction: z.string().describe("Stands after the task's description and before the examples"),
    system: z.string().describe("Stands before everything else"),
    template: z.string().min(1).describe("Jinja for each question, over the row's fields and {{text}}"),
    chat_template: yesOrNo.describe("Put the prompt through the model's chat template"),
    settings: requestSettingsSchema.describe("Override the task's own"),
  })
  .partial();

export type Style = z.infer<typeof styleSchema>;

/** One question with all that comes before it, both as a conversation and as plain text. */
export interface Prompt {
  messages: Message[];
  plain: string;
}

/** A data set in one style. It builds a prompt when asked, since all of them together can take gigabytes. */
export interface Prompts {
  task: Task;
  style: Style & { shots: number };
  /** What stands between a plain prompt and its answer. */
  delimiter: string;
  /** Every example that some prompt shows. */
  examples: Question[];
  /** One prompt, or one for each option of a multiple-choice question. */
  of(item: Item): Prompt[];
  /** A multiple-choice question as it is put to a model that has to write its answer. */
  lettered(item: Item): Prompt[];
}

interface Turn {
  text: string;
  answer: string;
}

const ASK_FOR_LETTER = "Reply with the letter of the best option, and nothing else.";

/** Finds any fault of the style, such as too few examples or a misspelt variable, before a model is loaded. */
export async function preparePrompts(dataset: Dataset, style: Style): Promise<Prompts> {
  const { task, items } = dataset;
  const { shots = task.shots.default, settings: _, ...wording } = style;
  if (
    items[0]?.question.type === "loglikelihood_rolling" &&
    (shots || Object.values(wording).some(Boolean))
  ) {
    throw new InputError(
      `${task.name} scores whole documents, so it has no prompt to change.`,
      "Leave out what changes a prompt, such as --shots and --system, and run other tasks apart from it.",
    );
  }
  const examples = await chooseShots(dataset, shots);
  const { target, fewshot } = task.delimiters ?? { target: " ", fewshot: "\n\n" };
  const reword = await rewording(style.template);

  function build(item: Item, turnsOf: (question: Question) => Turn[], request?: string): Prompt[] {
    const description = atRow(item.row, () => task.description?.(item.subject, item.row.fields));
    const instructions = [style.instruction, request].map((line) => line && line + fewshot);
    const system = [style.system, description, ...instructions].reduce<string>(joinWith(fewshot), "");
    const solved = (examples.get(item) ?? []).flatMap((example) => {
      const turns = turnsOf(example.question);
      const turn = turns.length > 1 && "gold" in example.question ? turns[example.question.gold] : turns[0];
      return turn ? { text: reword(example, turn.text), answer: turn.answer } : [];
    });
    const opening = system + solved.map(({ text, answer }) => text + target + answer + fewshot).join("");
    const history = conversation(system, solved);
    // Options with the same text share one prompt, which can be many kilobytes.
    const promptFor = memoize((text: string): Prompt => {
      const content = reword(item, text);
      return { messages: [...history, { role: "user", content }], plain: opening + content };
    });
    return turnsOf(item.question).map(({ text }) => promptFor(text));
  }

  const of = (item: Item): Prompt[] => build(item, turnsAsScored);
  if (style.template || task.definition) for (const item of items) of(item);
  return {
    task,
    style: { ...style, shots },
    delimiter: target,
    examples: [...new Set([...examples.values()].flat())].map(({ question }) => question),
    of,
    lettered: (item) => build(item, turnsAsLettered, ASK_FOR_LETTER),
  };
}

async function rewording(source: string | undefined): Promise<(example: Example, text: string) => string> {
  if (source === undefined) return (_, text) => text;
  const template = (await import("./python/template.js")).compileTemplate("template", source);
  return ({ row }, text) => atRow(row, () => template({ ...row.fields, text }));
}

/** As in the harness, the delimiter is left out where either side brings its own whitespace. */
function joinWith(delimiter: string): (before: string, after?: string) => string {
  return (before, after = "") =>
    /\S/.test(before.slice(-1)) && /^\S/.test(after) ? before + delimiter + after : before + after;
}

function conversation(system: string, solved: Turn[]): Message[] {
  const exchanges = solved.flatMap(({ text, answer }): Message[] => [
    { role: "user", content: text },
    { role: "assistant", content: answer },
  ]);
  return system ? [{ role: "system", content: system }, ...exchanges] : exchanges;
}

function turnsAsScored(question: Question): Turn[] {
  if (question.type === "multiple_choice") return question.options;
  if (question.type === "generate_until") return [{ text: question.text, answer: question.answers[0] ?? "" }];
  return [{ text: question.text, answer: "answer" in question ? question.answer : "" }];
}

function turnsAsLettered(question: Question): Turn[] {
  if (question.type !== "multiple_choice") return turnsAsScored(question);
  const list = question.options.map(({ label }, index) => `${LETTERS[index]}. ${label}\n`).join("");
  const text = listsOptions(question) ? question.options[0]?.text : undefined;
  return [{ text: text ?? `${question.stem}\n${list}Answer:`, answer: LETTERS[question.gold] ?? "" }];
}

/** Whether the answers are letters already, in which case the text says what each stands for. */
export function listsOptions({ options }: MultipleChoice): boolean {
  return options.every(({ answer }, index) => answer === LETTERS[index]);
}
