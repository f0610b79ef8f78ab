import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { InputError } from "../../support/errors.js";
import { readText } from "../../support/files/text.js";
import { readYaml } from "../../support/files/yaml.js";
import { sha256OfJson } from "../../support/hash.js";
import { LIMITS } from "../../support/limits.js";
import { validateYaml } from "../../support/schema-problems.js";
import { suggest } from "../../support/suggest.js";
import { isTable, readRows } from "../data/rows.js";
import { compileTemplate, NEEDS_PYTHON } from "../python/template.js";
import type { Row, ShotRule, Source, Task } from "../task.js";
import { matchOf } from "./generation.js";
import { columnsOf, questionReader } from "./questions.js";
import { METRICS, type TaskFile, taskFileSchema } from "./schema.js";

const TEXT_KEYS: readonly PropertyKey[] = [
  "task",
  "description",
  "doc_to_text",
  "doc_to_choice",
  "until",
  "regexes_to_ignore",
  "fallback",
];

/** The user's own task, in lm-evaluation-harness's YAML. */
export function readTaskFile(path: string): Task {
  refuseFunctions(path);
  const yaml = readYaml(path, (keys) => keys.some((key) => TEXT_KEYS.includes(key)));
  const file = validateYaml(taskFileSchema, path, yaml);
  const placeOf = (key: string): string => `${path}:${yaml.lineOf([key])}: ${key}`;
  const description = compileTemplate(placeOf("description"), file.description);
  return {
    name: file.task,
    metrics: metricsOf(file, placeOf("metric_list")),
    description: (_subject, fields) => description(fields),
    shots: { default: file.num_fewshot, pick: pickOf(file) },
    delimiters: { target: file.target_delimiter, fewshot: file.fewshot_delimiter },
    definition: sha256OfJson(yaml.value),
    open: async (dataFolder) => sourceOf(path, file, dataFolder),
    question: questionReader(file, placeOf),
  };
}

/** Names Python as the cause, where the YAML reader would only report an unknown tag. */
function refuseFunctions(path: string): void {
  const lines = readText(path, LIMITS.yamlBytes).split("\n");
  const index = lines.findIndex((line) => /^[\s-]*["\w]+:\s+!function\s/.test(line));
  if (index >= 0) throw new InputError(`${path}:${index + 1}: !function runs Python code.`, NEEDS_PYTHON);
}

function metricsOf(file: TaskFile, place: string): string[] {
  const available: readonly string[] = METRICS[file.output_type];
  const listed = file.metric_list?.map(({ metric }) => metric) ?? available;
  const misplaced = listed.find((metric) => !available.includes(metric));
  if (misplaced) {
    throw new InputError(
      `${place}: ${misplaced} does not apply to output_type ${file.output_type}.`,
      `Choose from: ${available.join(", ")}.`,
    );
  }
  return file.output_type === "generate_until" ? Object.keys(matchOf(file).filters) : [...new Set(listed)];
}

function pickOf({ fewshot_config, fewshot_split, test_split }: TaskFile): ShotRule["pick"] {
  if (fewshot_config.sampler === "first_n") return "first";
  return (fewshot_split ?? null) === (test_split ?? null) ? "random_but_item" : "random";
}

function sourceOf(path: string, file: TaskFile, dataFolder: string | undefined): Source {
  const splits: Record<string, string[]> = file.dataset_kwargs.data_files;
  const names = Object.keys(splits);
  const scored = file.test_split ?? file.validation_split ?? (names.length === 1 ? names[0] : "test");

  /** The harness looks in the working folder; beside the task file comes first here, so that tasks can move. */
  function locate(name: string): string {
    if (isAbsolute(name)) return name;
    const beside = join(dirname(path), name);
    return [beside, join(dataFolder ?? ".", name), name].find((place) => existsSync(place)) ?? beside;
  }

  async function read(split = ""): Promise<Row[]> {
    const files = Object.hasOwn(splits, split) && splits[split];
    if (!files) throw new InputError(`${path}: data_files has no split "${split}".`, suggest(split, names));
    return (await Promise.all(files.map(readFile))).flat();
  }

  async function readFile(name: string): Promise<Row[]> {
    const rows = await readRows(locate(name), columnsOf(file));
    // Spaces after a separator would be scored with a choice. A bare continuation needs its own.
    return isTable(name) && !file.output_type.startsWith("loglikelihood") ? rows.map(trimCells) : rows;
  }

  async function examples(): Promise<Row[]> {
    const { samples } = file.fewshot_config;
    if (samples && !file.fewshot_split) {
      return samples.map((fields, index) => ({ place: `${path}, sample ${index + 1}`, fields }));
    }
    const split = file.fewshot_split ?? file.training_split ?? file.validation_split;
    if (split && (file.fewshot_split || split !== scored)) return read(split);
    throw new InputError(
      `${path} has no examples to take shots from.`,
      "Name a split under fewshot_split, list fewshot_config.samples, or use no shots.",
    );
  }

  return { origin: path, revision: null, rows: (split) => (split === "scored" ? read(scored) : examples()) };
}

function trimCells({ place, fields }: Row): Row {
  const cells = Object.entries(fields).map(([name, cell]) => [name, String(cell).trim()]);
  return { place, fields: Object.fromEntries(cells) };
}
