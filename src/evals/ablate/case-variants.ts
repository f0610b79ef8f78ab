import { z } from "zod";
import type { Case } from "../../cases/case.js";
import { filledText } from "../../cases/fields.js";
import { type Tuning, tuningSchema } from "../../cases/tuning.js";
import { InputError } from "../../support/errors.js";
import { suggest } from "../../support/suggest.js";
import { BASELINE } from "./record.js";
import { readVariants, type Variant, variantName } from "./variants.js";

const FORMAT_HINT = "Reply with exactly what is asked for: no introduction, explanation or code fence.";

const caseVariantSchema = tuningSchema
  .extend({
    name: variantName,
    instruction: filledText.optional().describe("Follows each prompt"),
    shots: z.int().min(0).optional().describe("How many of `examples` to show; all by default"),
    chat_template: z.literal(true, "cases always go through the chat template").optional(),
  })
  .refine(({ shots = 0, examples = [] }) => shots <= examples.length, {
    path: ["shots"],
    error: "is more than the variant's examples. Cases have no dev split: list them as {prompt, answer}",
  });

/** Cases have no dev split, so examples have to come from a file. */
export const DEFAULT_CASE_VARIANTS: Variant<Tuning>[] = [
  { name: BASELINE, changes: {} },
  asTuning({ name: "format", instruction: FORMAT_HINT }),
];

export function readCaseVariants(path: string, cases: readonly Case[]): Variant<Tuning>[] {
  const variants = readVariants(path, caseVariantSchema.transform(asTuning));
  const ids = cases.map(({ id }) => id);
  for (const { name, changes } of variants) {
    const unknown = Object.keys(changes.cases ?? {}).find((id) => !ids.includes(id));
    if (unknown !== undefined)
      throw new InputError(`Variant "${name}": there is no case "${unknown}".`, suggest(unknown, ids));
  }
  return variants;
}

function asTuning(variant: z.output<typeof caseVariantSchema>): Variant<Tuning> {
  const { name, instruction, shots, chat_template: _, ...changes } = variant;
  if (instruction) changes.template = `${changes.template ?? "{{prompt}}"}\n\n${instruction}`;
  if (changes.examples) changes.examples = changes.examples.slice(0, shots);
  return { name, changes };
}
