import { attempt, type Exchange, NO_USER_TURN, Skip, type StoredAnswer } from "../exchange.js";
import { answerFrom } from "./reply.js";
import { requestWith, type Setup } from "./request.js";
import type { Turn } from "./turns.js";

/** A turn of a stored chat. An assistant's turn may know how it was asked for, and what became of it. */
export interface ChatTurn {
  turn: Turn;
  setup?: Setup;
  about?: Pick<StoredAnswer, "model" | "rating" | "promptTokens">;
  /** Further answers to the same request. */
  others?: StoredAnswer[];
  /** Why this answer makes no case. It is still history for the next. */
  skip?: Skip;
}

/** Each request repeats the turns before it, so without a limit a long chat would cost quadratic time. */
export const HISTORY_TURNS = 100;
export const TOO_LATE = new Skip(`it comes after turn ${HISTORY_TURNS} of its chat`);
export const UNFINISHED = new Skip("the answer was not finished");

/** The request behind each answer of a stored chat. A `Skip` that `chat` throws costs only the turns after it. */
export function* exchangesOfChat(
  system: string | undefined,
  chat: Iterable<ChatTurn>,
  setup: Setup,
): Generator<Exchange | Skip> {
  const entries: ChatTurn[] = [];
  const stopped = attempt(() => {
    for (const entry of chat) entries.push(entry);
  });
  const history: Turn[] = [];
  for (const entry of entries) {
    if (entry.turn.role === "assistant")
      yield history.length > HISTORY_TURNS ? TOO_LATE : exchangeOf(system, history, { setup, ...entry });
    history.push(entry.turn);
  }
  if (history.length <= HISTORY_TURNS && history.at(-1)?.role === "user")
    yield attempt(() => ({ request: requestWith(system, history, setup), answers: [] }));
  if (stopped instanceof Skip) yield stopped;
  else if (history.every(({ role }) => role === "system")) yield NO_USER_TURN;
}

export function exchangeOf(
  system: string | undefined,
  history: readonly Turn[],
  { turn, setup, about, others = [], skip }: ChatTurn & { setup: Setup },
): Exchange | Skip {
  if (skip) return skip;
  if (turn.tool_calls && setup.tools.length === 0)
    return new Skip("it calls a tool whose definition was not saved");
  const answer = answerFrom(turn);
  return attempt(() => ({
    request: requestWith(system, history, setup),
    answers: [...(answer ? [{ ...answer, ...about }] : []), ...others],
  }));
}
