import { z } from "zod";
import { roleSchema } from "../models/message.js";
import { defined } from "../support/collections.js";
import { isObject, parseExactJson } from "../support/json.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { filledText, jsonObject, listOf, text } from "./fields.js";
import { imagePaths, imageSchema } from "./images.js";
import { openCalls } from "./open-calls.js";

const role = z.enum([...roleSchema.options, "tool"]);

/** A message of a case, with its calls paired with their results, and its images by digest. */
export const turnSchema = z.object({
  role,
  content: z.string(),
  images: z.array(imageSchema).optional(),
  tool_calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: jsonObject })).optional(),
  tool_call_id: z.string().optional(),
});

const ARGUMENTS_HINT = "should be an object, or the JSON text of one";

const writtenCallSchema = z.preprocess(
  withoutWrapper,
  z.strictObject({
    id: text.nullish(),
    name: filledText,
    arguments: z
      .union(
        [
          jsonObject,
          z
            .string()
            .transform((json) => parseExactJson(json || "{}"))
            .pipe(jsonObject),
        ],
        ARGUMENTS_HINT,
      )
      .nullish(),
  }),
);

export const writtenTurnSchema = z
  .strictObject({
    role,
    content: z.unknown().optional().describe("Text. A tool's result may be any JSON"),
    images: imagePaths.nullish(),
    tool_calls: listOf(writtenCallSchema).nullish(),
    tool_call_id: text.nullish().describe("The id of the call that this result answers"),
    name: text.nullish().describe("The tool that gave this result"),
    tool_name: text.nullish().describe("Ollama's word for `name`"),
  })
  .superRefine((turn, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    for (const [field, owner] of ROLE_OF_FIELD) {
      if (turn[field] != null && turn.role !== owner)
        refuse(field, `belongs on a turn whose role is ${owner}; move or remove it`);
    }
    if (turn.content == null) {
      if (!turn.tool_calls?.length && !turn.images?.length) refuse("content", "is missing");
    } else if (turn.role !== "tool" && !text.safeParse(turn.content).success) {
      refuse("content", "should be text. Name a picture's file under images");
    }
  });

const ROLE_OF_FIELD = [
  ["images", "user"],
  ["tool_calls", "assistant"],
  ["tool_call_id", "tool"],
  ["name", "tool"],
  ["tool_name", "tool"],
] as const;

export type Turn = z.output<typeof turnSchema>;
type WrittenTurn = z.output<typeof writtenTurnSchema>;
type Links = Pick<Turn, "tool_calls" | "tool_call_id">;

/** The first id that is not taken, which it then takes. Mistral's templates demand nine letters or digits. */
export function newCallId(taken: Set<string>): string {
  for (let number = taken.size + 1; ; number += 1) {
    const id = `call${String(number).padStart(5, "0")}`;
    if (!taken.has(id)) {
      taken.add(id);
      return id;
    }
  }
}

/** For each turn, its calls with an id each, or the id of the call that it answers. */
export function linkCalls(turns: readonly WrittenTurn[]): { links: Links[]; problems: FieldProblem[] } {
  const taken = new Set(turns.flatMap(({ tool_calls }) => tool_calls?.flatMap(({ id }) => id || []) ?? []));
  const links: Links[] = turns.map(({ tool_calls }) =>
    defined({
      tool_calls: tool_calls?.length
        ? tool_calls.map(({ id, name, arguments: given }) => ({
            id: id || newCallId(taken),
            name,
            arguments: given ?? {},
          }))
        : undefined,
    }),
  );
  const problems: FieldProblem[] = [];
  for (const [start, { tool_calls: calls = [] }] of links.entries()) {
    if (start > 0 && turns[start]?.role === "tool") continue;
    const first = turns[start]?.role === "tool" ? start : start + 1;
    let end = first;
    while (turns[end]?.role === "tool") end += 1;
    const { answered, open } = pair(calls, turns.slice(first, end));
    for (const [offset, id] of answered.entries()) {
      if (id !== undefined) links[first + offset] = { tool_call_id: id };
      else problems.push({ keys: ["messages", first + offset], message: STRAY_RESULT });
    }
    for (const { name } of answered.includes(undefined) ? [] : open) {
      const message = `the call to ${name} has no result. Add a turn {role: tool, content} after it`;
      problems.push({ keys: ["messages", start, "tool_calls"], message });
    }
  }
  return { links, problems };
}

const STRAY_RESULT =
  "answers no call. Put it after an assistant's turn whose tool_calls has a call with its id or name";

/** Results take their calls by id, then by the tool's name, then in order. */
function pair(
  calls: NonNullable<Turn["tool_calls"]>,
  results: readonly WrittenTurn[],
): { answered: (string | undefined)[]; open: typeof calls } {
  const open = openCalls(calls);
  const names = results.map(({ name, tool_name }) => name ?? tool_name);
  const answered = results
    .map(({ tool_call_id }) => open.takeById(tool_call_id))
    .map((call, index) => call ?? open.takeByName(names[index]))
    .map(
      (call, index) => call ?? (results[index]?.tool_call_id || names[index] ? undefined : open.takeNext()),
    );
  return { answered: answered.map((call) => call?.id), open: [...open.left] };
}

/** OpenAI and Ollama write a call as `{id, type, function}`. */
function withoutWrapper(call: unknown): unknown {
  if (!isObject(call) || !isObject(call.function)) return call;
  return { id: call.id, name: call.function.name, arguments: call.function.arguments };
}
