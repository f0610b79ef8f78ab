import type { Dataset } from "../../tasks/dataset.js";
import { listsOptions, type Style, styleSchema } from "../../tasks/prompts.js";
import { BASELINE } from "./record.js";
import { readVariants, type Variant, variantName } from "./variants.js";

export const DEFAULT_SHOTS = 5;

const entrySchema = styleSchema
  .extend({ name: variantName })
  .transform(({ name, ...changes }) => ({ name, changes }));

/** `shared` holds for every variant that does not say otherwise. */
export function readTaskVariants(path: string, shared: Style): Variant<Style>[] {
  return readVariants(path, entrySchema).map(({ name, changes }) => ({
    name,
    changes: { ...shared, ...changes, settings: { ...shared.settings, ...changes.settings } },
  }));
}

/** With and without examples, with and without a format hint. */
export function defaultTaskVariants(
  dataset: Dataset,
  { shots = DEFAULT_SHOTS, ...shared }: Style,
): Variant<Style>[] {
  const instruction = formatHint(dataset);
  return [
    { name: BASELINE, changes: { ...shared, shots: 0 } },
    { name: "fewshot", changes: { ...shared, shots } },
    { name: "format", changes: { ...shared, shots: 0, instruction } },
    { name: "fewshot_format", changes: { ...shared, shots, instruction } },
  ];
}

function formatHint({ task, items }: Dataset): string {
  const question = items[0]?.question;
  if (task.name === "gsm8k") return 'Work step by step, and end with "#### " and the number alone.';
  return question?.type === "multiple_choice" && listsOptions(question)
    ? "Answer with the letter of the correct option only."
    : "Give the correct answer only, with no explanation.";
}
