import { createParser } from "eventsource-parser";
import { isObject, parseJson } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";

const DONE = "[DONE]";
/** No limit counts blank lines, so a flood of them must cost no more than its bytes. */
const BLANK_LINES = /[\r\n]\s{3,}[\r\n]/g;

/** The JSON messages of an event stream, as text. A server that does not stream gives its one message. */
export async function* messagesIn(client: HttpClient, pieces: AsyncIterable<string>): AsyncGenerator<string> {
  const messages: (string | Error)[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => {
      if (event === "error") messages.push(client.reported(data));
      else if (data.trim() !== "" && event !== "ping") messages.push(data.trim());
    },
    // llama-server has sent errors in a field of their own, and some gateways send them bare.
    onError: ({ field, value = "", line = "" }) => {
      if (field === "error" || field === '{"error"')
        messages.push(client.reported(field === "error" ? value : line));
    },
  });
  let beforeAnyEvent: string | null = "";
  for await (const given of pieces) {
    const piece = given.replace(BLANK_LINES, "\n\n");
    parser.feed(piece);
    beforeAnyEvent = messages.length > 0 || beforeAnyEvent === null ? null : beforeAnyEvent + piece;
    for (const message of messages.splice(0)) {
      if (message instanceof Error) throw message;
      if (message === DONE) return;
      yield message;
    }
  }

  // The last message may lack the blank line that ends it.
  parser.feed("\n\n");
  const last = messages[0] ?? beforeAnyEvent?.trim();
  if (last instanceof Error) throw last;
  if (!last || last === DONE) return;
  if (isObject(parseJson(last))) return yield last;
  throw messages.length > 0 ? client.endedEarly() : client.unexpected(last);
}
