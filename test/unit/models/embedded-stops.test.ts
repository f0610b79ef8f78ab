import { expect, test } from "vitest";
import { Reply } from "../../../src/models/reply/reply.js";
import { StopFinder } from "../../../src/models/reply/stops.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";

/** Writes tokens as the engine does: up to a stop string, or else to the last, which is its token limit. */
function written(tokens, stop) {
  const reply = new Reply({ input: "?", settings: { ...DEFAULT_SETTINGS, stop } }, { stops: "server" });
  const finder = new StopFinder(stop);
  const last = tokens.findIndex((text, index) => {
    reply.add({ type: "answer", text });
    return finder.hasStopped(tokens.slice(0, index + 1).join(""), "?");
  });
  const [reason, outputTokens] = last < 0 ? ["length", tokens.length] : ["stop", last + 1];
  reply.add({ type: "finish", reason, unparsed: {}, promptTokens: 1, outputTokens });
  const { answer, finish } = reply.toGeneration();
  return [answer, finish, outputTokens];
}

test.each([
  ["Oslo|.| More", ["."], ["Oslo", "stop", 2]],
  ["Oslo| and", ["."], ["Oslo and", "length", 2]],
  ["<think>|Hm.|</think>|\n\n|Oslo|\n|More", [".", "\n", "<"], ["Oslo", "stop", 6]],
  ["<think>|Is the |</think>| tag next?| END|</think>|Bergen|END|More", ["END"], ["Bergen", "stop", 8]],
  ["Oslo|. |END|More", [". END", " "], ["Oslo", "stop", 3]],
  ["Oslo|. |ENOUGH|More", [". END", " "], ["Oslo.", "stop", 3]],
  ["Oslo|. ", [". END", " "], ["Oslo.", "stop", 2]],
])("the engine, writing %j with the stop strings %j, ends with %j", (tokens, stop, expected) => {
  expect(written(tokens.split("|"), stop)).toEqual(expected);
});

test("the engine still stops after a long thought that is full of stop strings", () => {
  const thought = Array(2000).fill(`${"word ".repeat(20)}.`);
  const tokens = ["<think>", ...thought, "</think>", "Oslo", ".", " More"];
  expect(written(tokens, ["."])).toEqual(["Oslo", "stop", 2004]);
});
