import { z } from "zod";
import { InputError } from "../support/errors.js";
import { type KeyPath, readYaml } from "../support/files/yaml.js";
import { validateYaml } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import type { Case } from "./case.js";
import { filledText } from "./fields.js";
import { messagesOf } from "./request.js";
import { placeholdersIn } from "./template.js";
import { requestSettingsSchema } from "./written-settings.js";

const PLACEHOLDER = /\{\{\s*prompt\s*\}\}/g;

const changes = {
  system: filledText.optional().describe("Replaces the case's system prompt"),
  settings: requestSettingsSchema.optional(),
};

/** What a second pass changes in the requests. The checks stay as they are. */
export const tuningSchema = z.strictObject({
  ...changes,
  template: z
    .string()
    .refine(
      (template) => template.search(PLACEHOLDER) >= 0,
      "must hold {{prompt}}, where the case's prompt goes",
    )
    .optional(),
  examples: z.array(z.strictObject({ prompt: filledText, answer: filledText })).optional(),
  cases: z.record(z.string(), z.strictObject({ ...changes, prompt: filledText.optional() })).optional(),
});

export type Tuning = z.output<typeof tuningSchema>;

/** Where a YAML file holds words for the model, which must reach it as they were typed. */
export function holdsPromptText(keys: KeyPath): boolean {
  const field = keys.findLast((key) => typeof key === "string");
  return /^(system|prompt|template|instruction|answer|stop)$/.test(field ?? "");
}

export function readTuning(path: string, cases: readonly Case[]): Tuning {
  const tuning = validateYaml(tuningSchema, path, readYaml(path, holdsPromptText));
  if (Object.keys(tuning).length === 0)
    throw new InputError(`${path} changes nothing.`, "Give it a system prompt, say.");
  const ids = new Set(cases.map(({ id }) => id));
  const unknown = Object.keys(tuning.cases ?? {}).find((id) => !ids.has(id));
  if (unknown !== undefined)
    throw new InputError(`${path}: there is no case "${unknown}".`, suggest(unknown, [...ids]));
  return tuning;
}

/** A case's `vars` are filled when it is read, so they never reach a tuning. `owner` opens each sentence. */
export function doubtsAboutTuning(tuning: Tuning, owner: string): string[] {
  const { system, template, examples = [], cases = {} } = tuning;
  const texts = [
    system,
    template?.replace(PLACEHOLDER, ""),
    ...examples.flatMap(({ prompt, answer }) => [prompt, answer]),
    ...Object.values(cases).flatMap((own) => [own.system, own.prompt]),
  ];
  return [...new Set(texts.flatMap((text) => placeholdersIn(text ?? "")))].map(
    (name) =>
      `${owner} holds {{${name}}}, which nothing fills, so it is sent as it is. Write its value there.`,
  );
}

/** A tuning changes the system prompt and the last turn of the user, and leaves follow-ups as they are. */
export function applyTuning(testCase: Case, tuning: Tuning): Case {
  const own =
    tuning.cases && Object.hasOwn(tuning.cases, testCase.id) ? tuning.cases[testCase.id] : undefined;
  const all = messagesOf({ ...testCase, documents: [], images: [] });
  const ownSystem = all[0]?.role === "system" ? all.shift()?.content : undefined;
  const question = all.findLastIndex(({ role }) => role === "user");
  const turns = all.map((turn, index) => {
    if (index !== question) return turn;
    const prompt = own?.prompt ?? turn.content;
    return { ...turn, content: tuning.template?.replace(PLACEHOLDER, () => prompt) ?? prompt };
  });
  const examples = (tuning.examples ?? []).flatMap(({ prompt, answer }) => [
    { role: "user" as const, content: prompt },
    { role: "assistant" as const, content: answer },
  ]);
  return {
    ...testCase,
    system: own?.system ?? tuning.system ?? ownSystem,
    messages: [...examples, ...turns],
    prompt: undefined,
    settings: { ...testCase.settings, ...tuning.settings, ...own?.settings },
  };
}
