import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../../src/models/connect.js";
import { generate } from "../../../src/models/generate.js";
import { ModelError } from "../../../src/models/model.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";
import { standInServer } from "../../support/server.js";

const CALLS = [
  { name: "restart", arguments: { unit: "crön ☕" } },
  { name: "wipe", arguments: {} },
];

/** What is sent, and what it must be read as. */
const REPLIES = [
  [{ text: "Tromsø 🙂 is\r\nnorth" }, { answer: "Tromsø 🙂 is\r\nnorth", reasoning: "", finish: "stop" }],
  [
    { reasoning: "北 or 南?", text: "data: Oslo" },
    { answer: "data: Oslo", reasoning: "北 or 南?" },
  ],
  [
    { text: "◁think▷ a < b ◁/think▷Oslo", finish: "length" },
    { answer: "Oslo", reasoning: "a < b", finish: "length" },
  ],
  [
    { text: "So", calls: CALLS, finish: "stop" },
    { answer: "So", toolCalls: CALLS, finish: "tool_calls" },
  ],
];
const replies = fc.constantFrom(...REPLIES);
const shares = fc.noBias(fc.nat(9999)).map((n) => n / 10_000);
const REQUEST = { input: [{ role: "user", content: "?" }], settings: DEFAULT_SETTINGS };

describe.each(["ollama", "llama-server"])("a stream from %s", (kind) => {
  /** Gives a function that reads a reply whose bytes `write` delivers. */
  async function open() {
    let script;
    const server = await standInServer({ kind, reply: () => script });
    const model = await connect({ host: server.url, model: "smol" });
    onTestFinished(() => model.close());
    return (reply, write) => {
      script = { ...reply, send: (response, pieces) => write(response, Buffer.from(pieces.join(""))) };
      return generate(model, REQUEST);
    };
  }

  test("reads the same wherever its bytes are split", async () => {
    const read = await open();
    const property = fc.asyncProperty(
      replies,
      fc.array(shares, { maxLength: 60, size: "max" }),
      async ([reply, expected], cuts) => {
        const generation = await read({ ...reply, tokens: 9 }, async (response, bytes) => {
          const ends = cuts.map((share) => Math.floor(share * bytes.length)).sort((a, b) => a - b);
          for (const [index, end] of [...ends, bytes.length].entries()) {
            response.write(bytes.subarray(ends[index - 1] ?? 0, end));
            await nextTurn();
          }
          response.end();
        });
        expect(generation).toMatchObject({ ...expected, outputTokens: 9 });
      },
    );
    await fc.assert(property, { seed: 12, numRuns: 100 });
  });

  test("is an error when it ends, or breaks, before its final message is whole", async () => {
    const read = await open();
    const property = fc.asyncProperty(replies, shares, fc.boolean(), async ([reply], share, breaks) => {
      const reading = read(reply, (response, bytes) => {
        const last = bytes.toString("latin1").search(/"done":true|"finish_reason":"/);
        const part = bytes.subarray(0, Math.floor(share * bytes.indexOf("\n", last)));
        response.write(part, () => (breaks ? response.destroy() : response.end()));
      });
      await expect(reading).rejects.toBeInstanceOf(ModelError);
    });
    await fc.assert(property, { seed: 12, numRuns: 200 });
  });
});

test("a marker reads the same wherever the chunks split it", async () => {
  const text = "<|channel>thought\nOslo?\n\nNo.<channel|>\n\nBergen END Oslo";
  const finish = { type: "finish", reason: "stop", promptTokens: 1, outputTokens: 1 };
  const property = fc.asyncProperty(
    fc.uniqueArray(fc.integer({ min: 1, max: text.length - 1 })),
    async (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), text.length];
      async function* stream() {
        for (const [index, end] of ends.entries())
          yield { type: "answer", text: text.slice(ends[index - 1], end) };
        yield finish;
      }
      const settings = { ...DEFAULT_SETTINGS, stop: ["\n\n", " END"] };
      expect(await generate({ stream }, { ...REQUEST, settings })).toMatchObject({
        reasoning: "Oslo?\n\nNo.",
        answer: "Bergen",
      });
    },
  );
  await fc.assert(property, { seed: 12 });
});
