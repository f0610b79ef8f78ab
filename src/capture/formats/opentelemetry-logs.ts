import type { JsonObject } from "../../support/json.js";
import { FAILED, type Format, type Found, Skip } from "../exchange.js";
import { asText } from "../values.js";
import { attributesOf, MESSAGE_EVENT, plainValue, readSpan } from "./opentelemetry.js";

/** How many calls may wait for their answer. A call that failed never gets one. */
const OPEN_CALLS_KEPT = 1000;
/** Only the answer shows that all of a call's messages have been logged. */
const UNANSWERED = new Skip("a logged call without its answer (no gen_ai.choice record)");

/** A log record holds a whole call in its attributes, as a span does, or one message of the call in its body. */
export function openTelemetryLogs(): Format {
  const eventsOfSpan = new Map<string, JsonObject[]>();
  return {
    name: "opentelemetry",
    recognises: (record) => "observedTimeUnixNano" in record || "timeUnixNano" in record,
    read(record): Found[] {
      const attributes = attributesOf(record.attributes);
      const name = asText(record.eventName ?? attributes["event.name"]);
      if (!name.startsWith("gen_ai.")) throw new Skip("a log record that is no call of a model");
      const span = asText(record.spanId);
      if (attributes["error.type"]) {
        eventsOfSpan.delete(span);
        throw FAILED;
      }
      if (!MESSAGE_EVENT.test(name)) return readSpan(record);

      // Without the id, the messages of two calls at the same time could not be told apart.
      if (/^0*$/.test(span)) throw new Skip("a logged message without the id of its span");
      const events = eventsOfSpan.get(span) ?? [];
      eventsOfSpan.delete(span);
      events.push({ name, attributes: { "gen_ai.event.content": plainValue(record.body) ?? {} } });
      // A choice with no message before it is a further answer to a call that has been read.
      if (name === "gen_ai.choice") return events.length > 1 ? readSpan({ attributes, events }) : [];
      eventsOfSpan.set(span, events);
      if (eventsOfSpan.size <= OPEN_CALLS_KEPT) return [];
      const [oldest = ""] = eventsOfSpan.keys();
      eventsOfSpan.delete(oldest);
      return [UNANSWERED];
    },
    end: () => Array.from(eventsOfSpan, () => UNANSWERED),
  };
}
