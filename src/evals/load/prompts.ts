import { randomBytes } from "node:crypto";
import type { Case } from "../../cases/case.js";
import { requestOf } from "../../cases/request.js";
import type { Request } from "../../models/model.js";
import type { Settings } from "../../models/settings.js";
import { countWords } from "../../support/text.js";
import type { Cell } from "./plan.js";

/** A stop string that any model reaches, at the end of its first sentence. */
export const DEFAULT_STOP = ["."];

/** Asks for more than the output limit allows, so that replies are of one length. */
const QUESTION = "Explain at length, in several paragraphs, how to keep a home server healthy.";
/** As long as a cold request's prefix, so that cold and warm differ in nothing but the cache. */
const STEADY_PREFIX = "[5eed0a1b] ";

const PARTS = ["disk", "fan", "router", "battery", "backup job", "database", "certificate"];
const EVENTS = [
  "was checked and found to be in good order",
  "reported a warning that cleared after a restart",
  "was slower than usual for most of the evening",
  "was replaced after the second fault in a week",
  "needed an update that took longer than planned",
];

export function builtInCase(length: "short" | "long", longWords: number): Case {
  const prompt = length === "short" ? QUESTION : `${maintenanceLog(longWords)}\n\n${QUESTION}`;
  return { id: length, job: "load", critical: false, prompt };
}

/** The request for a case in a cell. `settings.stop` holds the strings for the cells that have a stop. */
export function requestIn(cell: Cell, testCase: Case, settings: Settings): Request {
  const cold = cell.cache === "cold";
  const request = requestOf(testCase, { ...settings, stop: [] });
  const stop = [...request.settings.stop, ...(cell.stop ? settings.stop : [])];
  const steady = cell.prompt === "cases" ? "" : STEADY_PREFIX;
  // Caches match from the first token on, so only a difference at the very start defeats them.
  const prefix = cold ? `[${randomBytes(4).toString("hex")}] ` : steady;
  const input = request.input.map((message, index) =>
    index === 0 ? { ...message, content: prefix + message.content } : message,
  );
  return { ...request, input, cold, settings: { ...request.settings, stop } };
}

function maintenanceLog(words: number): string {
  const lines: string[] = [];
  for (let day = 1, written = 0; written < words; day += 1) {
    const line = `On day ${day} the ${PARTS[day % PARTS.length]} ${EVENTS[day % EVENTS.length]}.`;
    lines.push(line);
    written += countWords(line);
  }
  return lines.join("\n");
}
