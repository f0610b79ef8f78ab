import { getOrInsert } from "../support/collections.js";
import { sha256 } from "../support/hash.js";
import type { ChatRequest, Exchange } from "./exchange.js";
import { objectAt } from "./values.js";

/** What a request has in common with the others of its job. */
export interface Signature {
  /** Equal for the same instruction, tools and response format. */
  variant: string;
  /** Equal for variants that start alike, such as a system prompt that goes on with retrieved text. */
  family: string;
  /** The instruction is only the start of the user's own prompt, so it may be chance. */
  isGuess: boolean;
}

const OPENING_WORDS = 8;
const HEAD_WORDS = 12;
const HEAD_CHARACTERS = 400;

const DATE_WORDS = [
  "jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch|s|zo)?|apr(?:il)?|may|ma[iy]o?|jun[ei]?o?|jul[iy]?o?|aug(?:ust)?",
  "sep(?:t|t?i?embe?re?)?|o[ck]t(?:[ou]be?re?)?|nov(?:i?embe?re?)?|d[eéi][cz](?:i?embe?re?)?",
  "märz|janvier|février|avril|juin|juillet|août|enero|febrero|abril|agosto",
  "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch",
  "(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes|miércoles|jueves|viernes|sábado|domingo",
  "[ap]m|utc|gmt|[ecmp][sd]t|ces?t",
];
const DATE_WORD = new RegExp(`^(?:${DATE_WORDS.join("|")})$`);

/** The words of a text without those that change from one request to the next: numbers, ids, addresses, dates. */
function maskedWords(text: string): string[] {
  // Chinese and Japanese have no spaces, so each character stands for a word.
  const words =
    text
      .toLowerCase()
      .match(
        /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}@_.-]){1,200}/gu,
      ) ?? [];
  return words
    .filter((word) => !/[\p{N}@]/u.test(word))
    .map((word) => word.replace(/[._-]/g, ""))
    .filter((word) => word !== "" && !DATE_WORD.test(word));
}

function systemOf({ messages: [first] }: ChatRequest): string | undefined {
  return first?.role === "system" ? first.content : undefined;
}

export function firstPromptOf({ messages }: ChatRequest): string {
  return messages.find(({ role }) => role === "user")?.content ?? "";
}

/** An app without a system prompt puts its instruction before the data: up to a colon, a line's end or a full stop. */
function headOf(request: ChatRequest): string[] {
  const start = firstPromptOf(request)
    .slice(0, HEAD_CHARACTERS)
    .replace(/^\s*#.*\n/, "")
    .trim();
  const end = start.search(/[:：](?!\d)|[\n。]|[.?!]\s/);
  if (end >= 0) return maskedWords(start.slice(0, end)).slice(0, HEAD_WORDS);
  const words = maskedWords(start);
  return words.length >= OPENING_WORDS - 2 ? words.slice(0, OPENING_WORDS - 2) : [];
}

/** The words that a job is named after. */
export function instructionOf(request: ChatRequest): string {
  const system = systemOf(request);
  return (system === undefined ? headOf(request) : maskedWords(system.slice(0, HEAD_CHARACTERS))).join(" ");
}

/** Masked system prompts are cached, since an app sends the same long one again and again. */
const MASKED_KEPT = 200;
const masked = new Map<string, { whole: string; opening: string }>();

function maskedSystem(system: string): { whole: string; opening: string } {
  if (masked.size > MASKED_KEPT) masked.clear();
  return getOrInsert(masked, sha256(system), () => {
    const words = maskedWords(system);
    return { whole: sha256(words.join(" ")), opening: words.slice(0, OPENING_WORDS).join(" ") };
  });
}

export function signatureOf({ request, authored }: Exchange): Signature {
  if (authored)
    return { variant: keyOf("authored", authored.job), family: keyOf("file", authored.job), isGuess: false };
  const { tools, format, documents } = request;
  const system = systemOf(request);
  const kind = [tools.length > 0, format !== undefined, documents !== undefined].join();
  const parts = [
    ...tools.map(({ name }) => name).sort(),
    ...Object.keys(objectAt(format, "properties")).sort(),
  ].join();
  if (system === undefined) {
    const head = parts === "" ? headOf(request).join(" ") : "";
    const family = keyOf("bare", kind);
    return {
      variant: parts + head === "" ? family : keyOf("head", kind, parts, head),
      family,
      isGuess: parts === "",
    };
  }
  const { whole, opening } = maskedSystem(system);
  return {
    variant: keyOf("system", kind, parts, whole),
    family: keyOf("opening", kind, opening),
    isGuess: false,
  };
}

function keyOf(...parts: string[]): string {
  return sha256(parts.join("\0")).slice(0, 12);
}
