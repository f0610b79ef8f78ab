import { findTask } from "../../src/tasks/catalogue.js";
import { loadDataset } from "../../src/tasks/dataset.js";
import { evaluateItems } from "../../src/tasks/evaluate.js";
import { preparePrompts } from "../../src/tasks/prompts.js";

/**
 * Runs a task against a scripted scorer. `answer(request, index)` gives a log-probability, a reply,
 * or the fields of either; `{ error }` fails the request.
 */
export async function scripted(
  name,
  { answer = (_, index) => -1 - index, method = "exact", style = {}, ...selection } = {},
) {
  const sent = [];
  async function respond(requests, { onOutcome }) {
    sent.push(...requests);
    for (const [index, request] of [...requests.entries()].reverse()) {
      const given = answer(request, index);
      const fields = typeof given === "object" ? given : { logprob: given, text: given };
      const value = {
        exact: true,
        greedy: false,
        finish: "stop",
        truncated: false,
        promptTokens: 9,
        ...fields,
      };
      onOutcome(index, fields.error ? fields : { value, cached: false });
    }
  }
  const scorer = {
    scoring: { method, reason: "Scripted." },
    loglikelihood: respond,
    loglikelihoodRolling: respond,
    generateUntil: respond,
    applyChatTemplate: async (messages) =>
      messages.map(({ role, content }) => `<${role}>${content}`).join(""),
  };
  const dataset = await loadDataset(await findTask(name), selection);
  const results = new Map();
  const onResult = (result) => results.set(result.id, result);
  await evaluateItems(scorer, await preparePrompts(dataset, style), dataset.items, { onResult });
  return { sent, results: dataset.items.map(({ id }) => results.get(id)), dataset };
}

/** A task file over `rows.jsonl`; JSON is YAML. */
export function taskFile(fields) {
  const task = {
    task: "mine",
    dataset_path: "json",
    dataset_kwargs: { data_files: "rows.jsonl" },
    ...fields,
  };
  return JSON.stringify(task, null, 2);
}

/** Two small subjects in the layout of MMLU's original files. Right answers go A, B, C, D, A, ... */
export function mmluFiles(rows = 4) {
  const table = (label, length) =>
    Array.from({ length }, (_, index) => `${label} ${index}?,w,x,y,None,${"ABCD"[index % 4]}\n`).join("");
  return Object.fromEntries(
    ["anatomy", "world_religions"].flatMap((subject) => [
      [`data/mmlu/test/${subject}_test.csv`, table(`${subject} question`, rows)],
      [`data/mmlu/dev/${subject}_dev.csv`, table("Example", 5)],
    ]),
  );
}
