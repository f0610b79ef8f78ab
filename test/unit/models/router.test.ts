import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../../dist/models/connect.js";
import { DEFAULT_SETTINGS } from "../../../dist/models/settings.js";
import { standInServer } from "../../support/server.js";

/** What b9222's router sends for a model whose process has gone, and for one that is reading its weights. */
const PORT_SHUT = [500, "proxy error: Could not establish connection"];
const READING = [503, '{"error":{"message":"Loading model","type":"unavailable_error","code":503}}'];

/** A router that lists its model as loading until it is unloaded. A minute passes at each look at the list. */
async function loadForEver([code, body], args) {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  let status = { value: "loading", args };
  const routes = {
    "/props": () => ({ role: "router" }),
    "/v1/models": () => vi.advanceTimersByTime(60_000) && { data: [{ id: "smol", status }] },
    "/props?model=smol&autoload=false": (_, response) => response.writeHead(code).end(body),
    "/models/unload": () => {
      status = { value: "unloaded", args, exit_code: 1 };
      return { success: true };
    },
  };
  const { url } = await standInServer({ kind: "llama-server", routes });
  const model = await connect({ host: url, model: "smol", stallSeconds: 300 });
  onTestFinished(() => model.close());
  return model.load(DEFAULT_SETTINGS);
}

test.each([
  ["has gone is given up early", PORT_SHUT, ["--model", "a.gguf"], "ended with code 1"],
  ["is reading its weights is waited for", READING, ["--model", "a.gguf"], "within 300 s"],
  ["is downloading is waited for", PORT_SHUT, ["--hf-repo", "org/repo"], "within 300 s"],
])("a router's model that %s", async (_name, reply, args, message) => {
  await expect(loadForEver(reply, args)).rejects.toThrow(message);
});
