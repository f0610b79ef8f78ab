import { InputError } from "../../support/errors.js";
import { isNumber } from "../../support/exact-number.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { suggest } from "../../support/suggest.js";
import { isTable } from "../data/rows.js";
import { exactMatch } from "../exact-match.js";
import { parseList, repr } from "../python/literal.js";
import { compileTemplate } from "../python/template.js";
import { sizeOf } from "../python/text.js";
import { multipleChoice, type Question, type Task } from "../task.js";
import { matchOf, settingsOf } from "./generation.js";
import type { TaskFile } from "./schema.js";

type Accessor = (fields: JsonObject) => unknown;

const TEMPLATE_CODE = /\{[{%].*?[%}]\}/gs;
const NAME = /[\p{L}_][\p{L}\p{N}_]*/gu;

/** The names that the task may be reading from a row. */
export function columnsOf({ doc_to_text, doc_to_target, doc_to_choice, description }: TaskFile): string[] {
  const sources = [doc_to_text, doc_to_target, doc_to_choice, description].filter(
    (s) => typeof s === "string",
  );
  return sources.flatMap((source) => source.match(TEMPLATE_CODE)?.join(" ").match(NAME) ?? (source || []));
}

export function questionReader(file: TaskFile, placeOf: (key: string) => string): Task["question"] {
  if (file.output_type === "multiple_choice" && !file.doc_to_choice) {
    throw new InputError(`${placeOf("doc_to_choice")} is missing.`, "Give a list, a field or a template.");
  }
  const textOf = accessor(placeOf("doc_to_text"), file.doc_to_text);
  const targetOf = accessor(placeOf("doc_to_target"), file.doc_to_target);
  const choicesOf = accessor(placeOf("doc_to_choice"), file.doc_to_choice);
  const [match, settings] = [matchOf(file), settingsOf(file.generation_kwargs, [file.fewshot_delimiter])];
  const fromTable = Object.values<string[]>(file.dataset_kwargs.data_files).flat().some(isTable);

  return (fields): Question => {
    const target = targetOf(fields);
    if (file.output_type === "loglikelihood_rolling") {
      const passage = asText(target, "doc_to_target");
      return { type: "loglikelihood_rolling", text: passage, ...sizeOf(passage) };
    }
    const text = asText(textOf(fields), "doc_to_text");
    if (file.output_type === "loglikelihood") {
      return { type: "loglikelihood", text, answer: asText(target, "doc_to_target") };
    }
    const isField = Object.hasOwn(fields, file.doc_to_target);
    const choices = file.doc_to_choice ? asChoices(choicesOf(fields)) : [];
    const gold = file.doc_to_choice
      ? goldIndex(target, choices, isField && (fromTable ? "cell" : "field"))
      : -1;
    if (file.output_type === "multiple_choice") return multipleChoice(text, choices, gold);
    const listed = choices[gold] ?? (isField ? target : (parseList(target) ?? target));
    const answers = [listed].flat().map((answer) => asText(answer, "doc_to_target"));
    return { type: "generate_until", text, answers, settings, grade: exactMatch(match, answers) };
  };
}

/** As in the harness, text is the name of a field if the row has one, and a template otherwise. */
function accessor(place: string, source: unknown): Accessor {
  if (typeof source !== "string") return () => source;
  const template = compileTemplate(place, source);
  const isBareName = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(source);
  return (fields) => {
    if (Object.hasOwn(fields, source)) return fields[source];
    const names = Object.keys(fields);
    // The harness would take a misspelt field for constant text, and score every row against it.
    if (isBareName) {
      throw new InputError(`${place}: there is no field "${source}".`, suggest(source, names));
    }
    return template(fields);
  };
}

function asText(value: unknown, key: string): string {
  if (typeof value === "boolean") return repr(value);
  if (isNumber(value) || (typeof value === "string" && value !== "")) return String(value);
  const found = isObject(value) || Array.isArray(value) ? "several values" : "nothing";
  throw new InputError(`${key} gives ${found} for this row, where text is needed.`, "Check the row.");
}

function asChoices(value: unknown): string[] {
  const list = Array.isArray(value) ? value : parseList(value);
  if (list) return list.map((choice) => asText(choice, "doc_to_choice"));
  throw new InputError(
    "doc_to_choice does not give a list for this row.",
    'Write it as "{{[first, second]}}".',
  );
}

/** Digits from a template are a position, and text in a field is a choice. A CSV cell could be either. */
function goldIndex(target: unknown, choices: string[], origin: "field" | "cell" | false): number {
  if (typeof target === "number" || typeof target === "boolean") return Number(target);
  const text = asText(target, "doc_to_target");
  // pandas writes a column of whole numbers as 1.0 once it has had a gap.
  const [position, named] = [/^\d+(\.0)?$/.test(text) ? Number(text) : -1, choices.indexOf(text)];
  if (origin === "cell" && named >= 0 && position in choices && position !== named) {
    throw new InputError(
      `the target ${text} could be a position or the text of a choice.`,
      'Write doc_to_target as "{{field}}" for a position, or "{{[a, b].index(field)}}" for text.',
    );
  }
  if (position >= 0 && !(origin && named >= 0)) return position;
  if (named >= 0) return named;
  throw new InputError(`the target "${text}" is not one of the choices.`, suggest(text, choices));
}
