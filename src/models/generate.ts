import type { Model, Request } from "./model.js";
import { type Generation, type Reading, Reply } from "./reply/reply.js";

export type { Generation, Reading };

/** Sends one request, and reads the reply. */
export async function generate(model: Model, request: Request, reading: Reading = {}): Promise<Generation> {
  // A raw prompt is continued as it stands, and the embedded engine tells reasoning from the answer itself.
  if (request.settings.stop.length === 0 || typeof request.input === "string" || model.stopsAnswerOnly)
    return read(model, request, { ...reading, stops: "server" });
  const reply = await read(model, request, reading);
  const asksAgain = reading.stops === undefined && stoppedBeforeAnswer(reply);
  return asksAgain ? read(model, request, { ...reading, stops: "client" }) : reply;
}

/** Whether a stop string may have fired inside the reasoning. */
export function stoppedBeforeAnswer({ finish, answer }: Generation): boolean {
  return finish === "stop" && answer.trim() === "";
}

async function read(model: Model, request: Request, reading: Reading): Promise<Generation> {
  const { abandonAfterMs, stops } = reading;
  const settings = stops === "client" ? { ...request.settings, stop: [] } : request.settings;
  request.signal?.throwIfAborted();
  // AbortSignal.any would keep every request's signal alive as long as the caller's.
  const abort = new AbortController();
  const interrupt = (): void => abort.abort(request.signal?.reason);
  request.signal?.addEventListener("abort", interrupt);
  const deadline = abandonAfterMs === undefined ? undefined : setTimeout(() => abort.abort(), abandonAfterMs);
  const reply = new Reply(request, reading);
  try {
    for await (const chunk of model.stream({ ...request, settings, signal: abort.signal })) {
      reply.add(chunk);
      if (reply.hasStopped) break;
    }
  } catch (error) {
    request.signal?.throwIfAborted();
    if (!abort.signal.aborted) throw error;
  } finally {
    clearTimeout(deadline);
    request.signal?.removeEventListener("abort", interrupt);
  }
  return reply.toGeneration();
}
