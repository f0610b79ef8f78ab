import type { JsonObject } from "../../support/json.js";
import { FAILED, type Format, type Found, Skip } from "../exchange.js";
import { asText } from "../values.js";
import { attributesOf, MESSAGE_EVENT, plainValue, readSpan } from "./opentelemetry.js";

/** How many calls may wait for their answer. A call that failed never gets one. */
const OPEN_CALLS_KEPT = 1000;

/** A log record holds a whole call in its attributes, as a span does, or one message of the call in its body. */
export const openTelemetryLogs: Format = {
  name: "opentelemetry",
  recognises: (record) => "observedTimeUnixNano" in record || "timeUnixNano" in record,
  reader(): (record: JsonObject) => Found[] {
    const eventsOfSpan = new Map<string, JsonObject[]>();
    return (record) => {
      const attributes = attributesOf(record.attributes);
      const name = asText(record.eventName ?? attributes["event.name"]);
      if (!name.startsWith("gen_ai.")) throw new Skip("a log record that is no call of a model");
      if (attributes["error.type"]) throw FAILED;
      if (!MESSAGE_EVENT.test(name)) return readSpan(record);

      const span = asText(record.spanId);
      // Without it, the messages of two calls at the same time could not be told apart.
      if (/^0*$/.test(span)) throw new Skip("a logged message without the id of its span");
      const events = eventsOfSpan.get(span) ?? [];
      events.push({ name, attributes: { "gen_ai.event.content": plainValue(record.body) ?? {} } });
      eventsOfSpan.delete(span);
      // A choice with no message before it is a further answer to a call that has been read.
      if (name === "gen_ai.choice") return events.length > 1 ? readSpan({ attributes, events }) : [];
      eventsOfSpan.set(span, events);
      const [oldest = ""] = eventsOfSpan.keys();
      if (eventsOfSpan.size > OPEN_CALLS_KEPT) eventsOfSpan.delete(oldest);
      return [];
    };
  },
};
