import { sha256OfJson } from "../support/hash.js";
import { type Case, SENT_FIELDS } from "./case.js";
import { formatOf, messagesOf } from "./request.js";

const NOT_CHECKED = new Set<string>([...SENT_FIELDS, "id", "meta", "review"]);
const HASH_LENGTH = 16;

/** Of what is sent. Answers to two cases that differ in this cannot be compared. */
export function promptHash(testCase: Case): string {
  const { settings = {}, tools = [] } = testCase;
  // As text, because the order of a schema's keys decides the order in which a model writes them.
  const constraints = JSON.stringify([formatOf(testCase), tools]);
  return sha256OfJson([messagesOf(testCase), settings, constraints]).slice(0, HASH_LENGTH);
}

/** Of how the answer is judged. `code` is the source of the user's own checks that the case names. */
export function checksHash(testCase: Case, code: readonly string[]): string {
  const fields = Object.entries(testCase).filter(([field]) => !NOT_CHECKED.has(field));
  return sha256OfJson([Object.fromEntries(fields), code]).slice(0, HASH_LENGTH);
}
