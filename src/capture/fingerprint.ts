import { createHash } from "node:crypto";
import { canonicalJson, stringifyJson } from "../support/json.js";
import type { Exchange } from "./exchange.js";

/** Equal for requests that ask the same, of whatever model and with whatever settings. Ids rest on it: never change it. */
export function fingerprintOf({
  request: { messages, tools, format, documents },
  authored,
}: Exchange): string {
  const hash = createHash("sha256");
  for (const { role, content, images = [], tool_calls: calls } of messages) {
    hash.update(`\0${role}\0${content}`);
    for (const { base64 } of images) hash.update(base64);
    if (calls) hash.update(canonicalJson(calls));
  }
  const rest = [tools.map(({ name }) => name), format, documents, authored?.checks];
  return hash.update(stringifyJson(rest)).digest("hex");
}

/** A set of hashes that takes 16 to 32 bytes for each, where a `Set` of texts takes over 100. It keeps 52 bits of each. */
export class HashSet {
  #slots = new Float64Array(1024);
  #size = 0;

  /** Whether the hash, in hexadecimal, was new. */
  add(hash: string): boolean {
    if (!this.#put(Number.parseInt(hash.slice(0, 13), 16) + 1)) return false;
    this.#size += 1;
    if (this.#size * 2 > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Float64Array(old.length * 2);
      for (const value of old) if (value !== 0) this.#put(value);
    }
    return true;
  }

  #put(value: number): boolean {
    for (let at = value % this.#slots.length; ; at = (at + 1) % this.#slots.length) {
      if (this.#slots[at] === value) return false;
      if (this.#slots[at] !== 0) continue;
      this.#slots[at] = value;
      return true;
    }
  }
}
