import { nestsDeeperThan, objectOf, parseExactJson, parseJson } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import type { ToolCall } from "../message.js";
import { listOf, textOf } from "./fields.js";

interface Draft {
  id: string | undefined;
  name: string;
  /** Text so far, or the value where it came whole. */
  arguments: unknown;
}

/** Reads a server's message. Arguments that come as an object keep every digit of their numbers. */
export function parseMessage(text: string): unknown {
  return text.includes('"tool_calls"') ? parseExactJson(text) : parseJson(text);
}

/** Joins the pieces in which servers stream tool calls. Any of `index`, `id` and `name` may be missing or repeated. */
export class CallJoiner {
  readonly #drafts: Draft[] = [];
  readonly #latestAt = new Map<unknown, Draft>();

  /** Takes one message's `tool_calls`. */
  add(pieces: unknown): void {
    for (const piece of listOf(pieces)) {
      const part = objectOf(piece.function);
      const id = typeof piece.id === "number" ? String(piece.id) : textOf(piece.id);
      const name = textOf(part.name);
      const draft = this.#draftFor(piece.index ?? undefined, id, name);
      draft.id ??= id;
      draft.name ||= name ?? "";
      const isText = typeof part.arguments === "string" && typeof draft.arguments === "string";
      draft.arguments = isText ? `${draft.arguments}${part.arguments}` : part.arguments || draft.arguments;
    }
  }

  calls(): ToolCall[] {
    return this.#drafts
      .filter((draft) => draft.name !== "" || draft.arguments !== "")
      .map(({ id, name, arguments: given }) => ({ ...(id && { id }), name, arguments: argumentsOf(given) }));
  }

  #draftFor(index: unknown, id: string | undefined, name: string | undefined): Draft {
    const byId = index === undefined && id !== undefined && this.#drafts.findLast((each) => each.id === id);
    const known = byId || (index === undefined ? this.#drafts.at(-1) : this.#latestAt.get(index));
    if (known && !beginsAnother(known, id, name)) return known;
    const draft = { id, name: "", arguments: "" };
    this.#drafts.push(draft);
    this.#latestAt.set(index, draft);
    return draft;
  }
}

/** Calls that came whole, as Ollama sends them. */
export function wholeCalls(list: unknown): ToolCall[] {
  return listOf(list).flatMap((call) => {
    const joiner = new CallJoiner();
    joiner.add([call]);
    return joiner.calls();
  });
}

/** Some servers give every call the index 0, and some repeat the name, or make up an id, in every piece. */
function beginsAnother(draft: Draft, id: string | undefined, name: string | undefined): boolean {
  if (name === undefined || draft.name === "") return false;
  if (name !== draft.name) return true;
  if (id !== undefined && id === draft.id) return false;
  if (typeof draft.arguments !== "string" || parseJson(draft.arguments) !== undefined) return true;
  return draft.arguments === "" && id !== undefined && draft.id !== undefined;
}

/** What is not JSON stays text, and so does what nests too deeply to be stored. */
export function argumentsOf(given: unknown): unknown {
  const value = typeof given === "string" ? (parseExactJson(given.trim() || "{}") ?? given) : (given ?? {});
  if (!nestsDeeperThan(value, LIMITS.nesting)) return value;
  return typeof given === "string" ? given : `JSON nested more than ${LIMITS.nesting} levels deep`;
}
