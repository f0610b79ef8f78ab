import { z } from "zod";
import { suggest } from "../support/suggest.js";
import type { Document } from "./documents.js";
import { fill, placeholdersIn } from "./template.js";

/** These layouts are part of every retrieval case's prompt hash, so a change of wording would outdate all their records. */
const BY_NAME = { each: '<document name="{{name}}">\n{{text}}\n</document>', all: instruction("name") };
const BY_NUMBER = {
  each: '<document number="{{n}}" name="{{name}}">\n{{text}}\n</document>',
  all: instruction("number"),
};

function instruction(label: string): string {
  return (
    `Answer using only the documents below. Cite each document that you use by its ${label}, in square brackets. ` +
    'If the documents do not hold the answer, reply "The documents do not say."\n\n{{documents}}\n\nQuestion: {{prompt}}'
  );
}

function template(needed: string[], allowed: string[]): z.ZodString {
  const known = [...needed, ...allowed];
  return z.string().superRefine((value, context) => {
    const used = placeholdersIn(value);
    const unknown = used.find((name) => !known.includes(name));
    const missing = needed.find((name) => !used.includes(name));
    if (unknown) context.addIssue(`{{${unknown}}} means nothing here. ${suggest(unknown, known)}`);
    else if (missing) context.addIssue(`must hold {{${missing}}}; add it where the app puts that`);
  });
}

const ownLayoutSchema = z.strictObject({
  each: template(["text"], ["n", "name"]).optional().describe("One document: {{n}}, {{name}}, {{text}}"),
  separator: z.string().optional().describe("Between two documents; a blank line by default"),
  all: template(["documents", "prompt"], []).optional().describe("The whole turn: {{documents}}, {{prompt}}"),
  role: z
    .enum(["user", "system"])
    .optional()
    .describe("With system, the documents go into the system prompt, which {{prompt}} then stands for"),
});

export const layoutSchema = z
  .union([z.literal("none"), ownLayoutSchema], 'should be {each, all}, or "none"')
  .describe('How the app puts documents into its prompt, or "none" if the prompt holds them already');

export type Layout = z.output<typeof ownLayoutSchema>;

/** Puts the documents around the prompt. swapgate's own wording serves for any part that `layout` lacks. */
export function layOut(
  prompt: string,
  documents: readonly Document[],
  layout: Layout,
  numbered: boolean,
): string {
  const standard = numbered ? BY_NUMBER : BY_NAME;
  const { each = standard.each, all = standard.all, separator = "\n\n" } = layout;
  const parts = documents.map(({ name, text }, index) => fill(each, { n: String(index + 1), name, text }));
  return fill(all, { documents: parts.join(separator), prompt });
}
