import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../../support/errors.js";
import { ModelError } from "../../model.js";
import type { FromChild, Order, Tasks, ToChild } from "../protocol.js";
import { distributions, plainTokens } from "./distributions.js";
import { generate } from "./generate.js";
import { score, top } from "./score.js";
import { Session } from "./session.js";

type Handler<Name extends keyof Tasks> = (
  session: Session,
  input: Tasks[Name]["input"],
  signal: AbortSignal,
) => AsyncIterable<Tasks[Name]["output"]> | Promise<Tasks[Name]["output"]>;

const HANDLERS: { [Name in keyof Tasks]: Handler<Name> } = {
  load: async (session) => session.facts(),
  generate,
  limits: async ({ window, startToken }) => ({ window, startToken }),
  tokenize: async (session, texts) => texts.map((text) => session.tokenize(text)),
  score,
  top,
  distributions,
  plainTokens,
};

const running = new Map<number, AbortController>();
let queue = Promise.resolve();
let session: Session | undefined;

// An ordinary exit would wait for the evaluation in progress, which can take minutes.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// Ctrl-C reaches the whole process group, and the parent decides what it means.
process.on("SIGINT", () => {});
process.on("message", (message: ToChild) => {
  const { id } = message;
  if ("cancel" in message) return running.get(id)?.abort();
  const control = new AbortController();
  running.set(id, control);
  queue = queue
    .then(() => perform(id, message.order, control.signal))
    .catch((error: unknown) => replyWithError(id, error))
    .finally(() => running.delete(id));
});

async function perform<Name extends keyof Tasks>(
  id: number,
  order: Order<Name>,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  if (!session || !isDeepStrictEqual(session.setup, order.setup)) {
    reply({ id, type: "loading" });
    await session?.model.dispose();
    session = undefined;
    session = await Session.open(order.setup);
    reply({ id, type: "loaded" });
  }
  const result = HANDLERS[order.name](session, order.input, signal);
  for await (const output of result instanceof Promise ? [result] : result)
    reply({ id, type: "output", output });
  reply({ id, type: "done" });
}

function replyWithError(id: number, error: unknown): void {
  const { fault, message, remedy } =
    error instanceof ModelError
      ? error
      : new ModelError("broken_stream", `The embedded engine failed: ${messageOf(error)}`);
  reply({ id, type: "error", fault, message, remedy });
}

function reply(message: FromChild): void {
  process.send?.(message);
}
