import { isNumber, readNumber } from "../../support/exact-number.js";
import { isObject } from "../../support/json.js";
import { escapePattern } from "../../support/pattern.js";
import { isSecretField, keyStandIn, PERSONAL, type PrivateKind, SECRETS } from "./private-values.js";

/** A shorter value, met without its label, may well be something else. */
const SHORTEST_UNLABELLED = 6;
const MOST_LABELLED = 200;
const PATTERN_FIELD = /^must_(not_)?match$/;
/** In a regular expression: a class such as `\b`, or else a run of plain text, with its escapes. */
const CLASS_OR_TEXT = /\\\w|((?:\\\W|\.(?![*+?{])|[^\\^$.*+?()[\]{}|]){1,5000})/g;

interface Replacement {
  kind: PrivateKind["name"];
  standIn: string;
}

type Labelled = ReadonlyMap<string, Replacement>;

/** The secrets that a label gives away in any of these values, and that nothing else would look like. */
export function labelledSecrets(values: readonly unknown[]): Labelled {
  const secrets = new Map<string, Replacement>();
  for (const value of values) {
    const redactor = new Redactor(SECRETS);
    redactor.walk(value, (text, field) => redactor.byPattern(text, field));
    for (const [secret, replacement] of redactor.labelled) {
      const isUnmistakable =
        secret.length >= 8 && /[a-z]/i.test(secret) && /[\d!@#%^&]|[a-z][A-Z]/.test(secret);
      if (isUnmistakable && secrets.size < MOST_LABELLED) secrets.set(secret, replacement);
    }
  }
  return secrets;
}

/** A copy with stand-ins for keys and, unless `keepsPersonal`, for personal values. It lists the kind of each. */
export function redacted<T>(
  value: T,
  keepsPersonal: boolean,
  known: Labelled = new Map(),
): { value: T; kinds: string[] } {
  const redactor = new Redactor(keepsPersonal ? SECRETS : [...SECRETS, ...PERSONAL]);
  // A value that only its label gave away may be repeated without it, before or after.
  const once = redactor.walk(value, (text, field) => redactor.byPattern(text, field));
  return {
    value: redactor.walk(once, (text) => redactor.byValue(text, known)) as T,
    kinds: redactor.replaced,
  };
}

/** Word processors and models set numbers with other hyphens and spaces. Every character keeps its place. */
function withPlainSeparators(text: string): string {
  return text.replace(/[\u2010-\u2013]/g, "-").replace(/[\u00a0\u2007\u2009\u202f]/g, " ");
}

/** A check's pattern holds a value with its dots and brackets escaped, and needs the stand-in escaped too. */
function replacedInPattern(pattern: string, replace: (text: string) => string): string {
  const replaced = pattern.replace(CLASS_OR_TEXT, (part, run: string | undefined) => {
    const text = run?.replace(/\\(\W)/g, "$1") ?? "";
    const changed = replace(text);
    return changed === text ? part : escapePattern(changed);
  });
  // A pattern that a person wrote may hold a key without its escapes.
  return replaced === pattern ? replace(pattern) : replaced;
}

class Redactor {
  readonly replaced: string[] = [];
  readonly #kinds: PrivateKind[];
  readonly labelled = new Map<string, Replacement>();

  constructor(kinds: PrivateKind[]) {
    this.#kinds = kinds;
  }

  walk(value: unknown, replace: (text: string, field?: string) => string, field?: string): unknown {
    if (typeof value === "string")
      return PATTERN_FIELD.test(field ?? "") ? replacedInPattern(value, replace) : replace(value, field);
    if (Array.isArray(value)) return value.map((item) => this.walk(item, replace, field));
    if (
      isNumber(value) &&
      /^\d{6,}$/.test(String(value)) &&
      !/^(max|min)|^(seed|context|promptTokens)$/.test(field ?? "")
    ) {
      const text = replace(String(value), field);
      return /^\d+$/.test(text) ? readNumber(text) : text;
    }
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        replace(key),
        key === "base64" && "media_type" in value ? item : this.walk(item, replace, key),
      ]),
    );
  }

  byPattern(text: string, field?: string): string {
    if (field && isSecretField(field, text))
      return this.#note(
        text,
        { kind: "key", standIn: keyStandIn(text.replace(/^(Bearer|Basic) /, "")) },
        true,
      );
    // The name of a field is a label too, as in {"phone": "2025550143"}.
    const label = field && /^[\d\s()./-]+$/.test(text) ? `${field}: ` : "";
    const replaced = this.#replace(label + text, 0);
    return replaced.startsWith(label) ? replaced.slice(label.length) : this.#replace(text, 0);
  }

  byValue(text: string, known: Labelled): string {
    let result = text;
    for (const [value, replacement] of [...this.labelled, ...known])
      if (result.includes(value))
        result = result.replace(new RegExp(`(?<!\\d)${escapePattern(value)}(?!\\d)`, "g"), () =>
          this.#note(value, replacement, false),
        );
    return result;
  }

  /** What one kind has replaced is hidden from the later ones, so that no stand-in is replaced again. */
  #replace(text: string, index: number): string {
    const kind = this.#kinds[index];
    if (!kind || text.length < SHORTEST_UNLABELLED) return text;
    let [result, done] = ["", 0];
    const plain = withPlainSeparators(text);
    const { pattern } = kind;
    for (let match = pattern.exec(plain); match; match = pattern.exec(plain)) {
      const found = match.groups?.value ?? match[0];
      const value = kind.confirm ? kind.confirm(found) : found;
      if (!value) continue;
      const start = match.index + match[0].length - found.length;
      const standIn = this.#note(
        value,
        { kind: kind.name, standIn: kind.standIn(value) },
        found !== match[0],
      );
      result += this.#replace(text.slice(done, start), index + 1) + standIn;
      done = start + value.length;
      // What the match took in beyond the value may be the start of the next.
      pattern.lastIndex = done;
    }
    return result + this.#replace(text.slice(done), index + 1);
  }

  #note(value: string, replacement: Replacement, isLabelled: boolean): string {
    const isDistinct =
      value.length >= SHORTEST_UNLABELLED &&
      !/^[a-z]{1,12}$/i.test(value) &&
      !replacement.standIn.includes(value);
    if (isLabelled && isDistinct && this.labelled.size < MOST_LABELLED) this.labelled.set(value, replacement);
    this.replaced.push(replacement.kind);
    return replacement.standIn;
  }
}
