import { z } from "zod";
import { holdsPromptText } from "../../cases/tuning.js";
import { InputError } from "../../support/errors.js";
import { readYaml } from "../../support/files/yaml.js";
import { validateYaml } from "../../support/schema-problems.js";
import { BASELINE } from "./record.js";

export interface Variant<Changes> {
  name: string;
  changes: Changes;
}

const MOST_VARIANTS = 50;

export const variantName = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+ -]{0,39}$/u,
    "should be up to 40 letters, digits, spaces and _ . + -",
  );

/** The variants of a file, baseline first. If the file names none, the baseline changes nothing. */
export function readVariants<Changes>(
  path: string,
  entry: z.ZodType<Variant<Changes>>,
): Variant<Partial<Changes>>[] {
  const schema = z.strictObject(
    { variants: z.array(entry).max(MOST_VARIANTS) },
    {
      error: ({ code }) =>
        code === "invalid_type" ? 'should start with "variants:", over a list' : undefined,
    },
  );
  const file = readYaml(path, (keys) => keys.at(-1) === "name" || holdsPromptText(keys));
  const { variants } = validateYaml(schema, path, file);
  const names = variants.map(({ name }) => name);
  const repeated = names.findIndex((name, index) => names.indexOf(name) < index);
  if (repeated >= 0) {
    throw new InputError(
      `${path}:${file.lineOf(["variants", repeated])}: a second variant is named "${names[repeated]}".`,
      "Rename it.",
    );
  }
  const others = variants.filter(({ name }) => name !== BASELINE);
  if (others.length === 0)
    throw new InputError(`${path} has no variant to compare with the baseline.`, "Add one under variants:.");
  return [variants.find(({ name }) => name === BASELINE) ?? { name: BASELINE, changes: {} }, ...others];
}

/** Two variants that send the same requests would cost time, and make the adjusted p of all the others larger. */
export function refuseIdentical(variants: readonly { name: string; hash: string }[], remedy: string): void {
  for (const variant of variants) {
    const first = variants.find(({ hash }) => hash === variant.hash);
    if (!first || first === variant) continue;
    const other = first.name === BASELINE ? "the baseline" : `"${first.name}"`;
    throw new InputError(
      `The variant "${variant.name}" is identical to ${other}: both send the model the same requests.`,
      remedy,
    );
  }
}
