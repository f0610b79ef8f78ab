import { gunzipSync } from "node:zlib";
import { isObject, type JsonObject } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import { FAILED, type Format } from "../exchange.js";
import { asText, listIn, objectAt } from "../values.js";
import { NO_CHAT } from "../wire/request.js";
import { exchangeAt } from "./openai.js";

/** An entry of an HTTP archive. Its headers, which hold keys and cookies, are not read. */
export const har: Format = {
  name: "har",
  recognises: (record) => "startedDateTime" in record && isObject(record.request),
  read: (entry) => {
    const body = objectAt(entry, "request", "postData", "text");
    if (!body.model) throw NO_CHAT;
    const { status, content } = objectAt(entry.response);
    if (typeof status === "number" && status >= 400) throw FAILED;
    return [exchangeAt(asText(objectAt(entry.request).url), body, textOf(objectAt(content)))];
  },
};

/** Base64 may come as a JSON list of pieces, and may still be compressed. */
function textOf({ text, encoding }: JsonObject): string {
  if (encoding !== "base64") return asText(text);
  const pieces = listIn(text).length > 0 ? listIn(text) : [text];
  const bytes = Buffer.concat(pieces.map((piece) => Buffer.from(asText(piece), "base64")));
  try {
    return (
      bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: LIMITS.streamBytes }) : bytes
    ).toString();
  } catch {
    return "";
  }
}
