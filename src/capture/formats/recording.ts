import { refuseNewerFormat } from "../../support/files/stored.js";
import { FAILED, type Format, Skip } from "../exchange.js";
import { RECORDING_FORMAT } from "../record/recording.js";
import { asText, objectAt } from "../values.js";
import { exchangeAt } from "./openai.js";

/** The file that `swapgate record` writes. */
export const recording: Format = {
  name: "record",
  recognises: (record) => "swapgate_recording" in record,
  read: (record) => {
    refuseNewerFormat("The recording", record.swapgate_recording, RECORDING_FORMAT);
    if (typeof record.status === "number" && record.status >= 400) throw FAILED;
    if (record.request === null) throw new Skip("its body was too large, or in an unknown encoding");
    // A stream shows for itself whether it is whole, and a client may hang up just after its last event.
    const body = objectAt(record.request);
    const isCut = record.partial && !/\n/.test(asText(record.response));
    return [exchangeAt(asText(record.path), body, isCut ? "" : (record.response ?? ""))];
  },
};
