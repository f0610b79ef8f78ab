import { getOrInsert } from "../support/collections.js";
import { sha256OfJson } from "../support/hash.js";
import { stringifyJson } from "../support/json.js";
import { type Case, SENT_FIELDS } from "./case.js";
import type { Turn } from "./history.js";
import { formatOf, messagesOf, toolsOf, turnOf } from "./request.js";
import { isConversation } from "./turns.js";

const NOT_CHECKED = new Set<string>([...SENT_FIELDS, "id", "meta", "review", "suggested"]);
const HASH_LENGTH = 16;

const promptHashes = new WeakMap<Case, string>();

/** A hash of all that a case sends. Answers to two cases that differ in it cannot be compared. */
export function promptHash(testCase: Case): string {
  return getOrInsert(promptHashes, testCase, hashOfSent);
}

function hashOfSent(testCase: Case): string {
  const { settings = {}, tools = [], follow_ups = [] } = testCase;
  // Schemas are hashed as text, because the order of a schema's keys decides the order in which a model writes them.
  const constraints = stringifyJson([formatOf(testCase), toolsOf(testCase)]);
  const later = isConversation(testCase)
    ? [tools.map(({ results }) => results), follow_ups.map(turnOf).map(withoutPaths)]
    : [];
  const turns = messagesOf(testCase).map(withoutPaths);
  return sha256OfJson([turns, settings, constraints, ...later]).slice(0, HASH_LENGTH);
}

/** A hash of how the answer is judged. `code` is the source of the user's own checks that the case names. */
export function checksHash(testCase: Case, code: readonly string[]): string {
  const fields = Object.entries(testCase).filter(([field]) => !NOT_CHECKED.has(field));
  const checks = {
    ...Object.fromEntries(fields),
    follow_ups: testCase.follow_ups?.map(({ prompt, images, ...checks }) => checks),
    // The app's own layout may leave the documents or their names out of the prompt, and the checks still read them.
    documents: testCase.documents_layout && testCase.documents,
  };
  return sha256OfJson([checks, code]).slice(0, HASH_LENGTH);
}

/** Moving or renaming an image changes nothing that is sent. */
function withoutPaths(turn: Turn): object {
  return { ...turn, images: turn.images?.map(({ sha256 }) => sha256) };
}
