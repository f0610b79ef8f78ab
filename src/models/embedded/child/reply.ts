import { isObject, parseJson } from "../../../support/json.js";
import type { Chunk } from "../../model.js";
import type { Dialect } from "../protocol.js";

type Part = "answer" | "reasoning" | "call" | "stopped";

/** Sorts generated text into answer, reasoning and tool calls, however the tokens split the markers. */
export class ReplyReader {
  readonly #dialect: Dialect;
  readonly #stops: readonly string[];
  #part: Part;
  /** Text that may turn out to begin a marker. */
  #held = "";
  #call = "";
  #answered = false;
  /** The line breaks after a marker belong to it. */
  #afterMarker = false;
  calledTools = false;

  constructor(dialect: Dialect, stops: readonly string[]) {
    this.#dialect = dialect;
    this.#stops = stops;
    this.#part = dialect.thought?.openedByPrompt ? "reasoning" : "answer";
  }

  get stopped(): boolean {
    return this.#part === "stopped";
  }

  isPartOfMarker(text: string): boolean {
    return this.#exits().some(([marker]) => marker.includes(text));
  }

  read(text: string): Chunk[] {
    const chunks: Chunk[] = [];
    this.#held += text;
    for (let exit = this.#firstExit(); exit; exit = this.#firstExit()) {
      chunks.push(...this.#release(exit.at), ...this.#enter(exit.next));
      this.#held = this.#held.slice(exit.marker.length);
    }
    const unsure = Math.max(0, ...this.#exits().map(([marker]) => overlap(this.#held, marker)));
    return [...chunks, ...this.#release(this.#held.length - unsure)];
  }

  end(): Chunk[] {
    return [...this.#release(this.#held.length), ...this.#enter("stopped")];
  }

  #exits(): [marker: string, next: Part][] {
    if (this.stopped) return [];
    const { thought, call } = this.#dialect;
    const exits = this.#stops.map((stop): [string, Part] => [stop, "stopped"]);
    if (this.#part === "answer" && thought && this.#opensWith(thought.open))
      exits.push([thought.open, "reasoning"]);
    if (this.#part === "answer" && call) exits.push([call.open, "call"]);
    if (this.#part === "reasoning" && thought) exits.push([thought.close, "answer"]);
    if (this.#part === "call" && call?.close) exits.push([call.close, "answer"]);
    return exits;
  }

  /** A thought comes before the answer. Later, its marker is only text. */
  #opensWith(marker: string): boolean {
    return !this.#answered && marker.startsWith(this.#held.trimStart().slice(0, marker.length));
  }

  #firstExit(): { at: number; marker: string; next: Part } | undefined {
    return this.#exits()
      .map(([marker, next]) => ({ at: this.#held.indexOf(marker), marker, next }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)[0];
  }

  #release(length: number): Chunk[] {
    const released = this.#held.slice(0, length);
    const text = this.#afterMarker ? released.replace(/^\n+/, "") : released;
    this.#held = this.#held.slice(length);
    if (text === "" || this.#part === "stopped") return [];
    this.#afterMarker = false;
    if (this.#part === "call") {
      this.#call += text;
      return [];
    }
    this.#answered ||= this.#part === "answer" && text.trim() !== "";
    return [{ type: this.#part, text }];
  }

  #enter(next: Part): Chunk[] {
    const chunks = this.#part === "call" ? [readCall(this.#call.trim())] : [];
    this.calledTools ||= chunks[0]?.type === "tool_call";
    this.#call = this.#dialect.call?.restore ?? "";
    this.#part = next;
    this.#afterMarker = true;
    return chunks;
  }
}

function readCall(text: string): Chunk {
  const call = parseJson(text);
  if (isObject(call) && typeof call.name === "string") {
    return {
      type: "tool_call",
      call: { name: call.name, arguments: call.arguments ?? call.parameters ?? {} },
    };
  }
  const name = /"name"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  return name ? { type: "tool_call", call: { name, arguments: text } } : { type: "answer", text };
}

/** The length of the longest end of `text` that begins `marker`. */
function overlap(text: string, marker: string): number {
  let length = Math.min(text.length, marker.length);
  while (length > 0 && !text.endsWith(marker.slice(0, length))) length--;
  return length;
}
