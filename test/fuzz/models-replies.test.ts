import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { generate } from "../../src/models/generate.js";
import { HttpClient } from "../../src/models/http/client.js";
import { ModelError } from "../../src/models/model.js";
import { streamOllama } from "../../src/models/ollama/stream.js";
import { streamOpenAi } from "../../src/models/openai/stream.js";
import { defectIn } from "../../src/models/reply/defects.js";
import { JSON_CALLS, THOUGHTS, TURN_TOKENS } from "../../src/models/reply/families.js";
import { takeCalls, toolsCalledInText } from "../../src/models/reply/written-calls.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { ollamaStream, openAiStream, recorded } from "../support/dialects.js";
import { fuzzing } from "../support/fuzz.js";
import { cutInto, jsonValues, mutated, mutatedJson, sizes, textOf } from "../support/mutations.js";

const FINISH = { type: "finish", reason: "stop", promptTokens: 1, outputTokens: 1 };
const requestWith = (stop = []) => ({
  input: [{ role: "user", content: "?" }],
  settings: { ...DEFAULT_SETTINGS, stop },
});
const contentOf = ({ answer, reasoning, toolCalls, finish }) => ({ answer, reasoning, toolCalls, finish });

const WORDS = ["Oslo", "Bergen", " ", " ", ". ", "\n", "\n\n", "7", "北", "🙂", "END", "data: ", "\\"];
const MARKS = ['"', "`", "```", "{", "}", "[", "<", ...THOUGHTS.flatMap(({ open, close }) => [open, close])];
const prose = textOf(WORDS);
const markedText = textOf([...WORDS, ...MARKS, ...TURN_TOKENS.slice(0, 3)]);
const stops = fc.subarray(["END", "N", "\n\n", ".", " ", ". Oslo", "🙂"]);
const calls = fc.array(
  fc.record({ name: fc.constantFrom("restart", "wipe"), arguments: fc.dictionary(prose, jsonValues) }),
  { maxLength: 3 },
);

describe("the reply reader", () => {
  async function read(pieces, stop) {
    async function* stream() {
      for (const text of pieces) yield { type: "answer", text };
      yield FINISH;
    }
    return contentOf(await generate({ stream }, requestWith(stop)));
  }

  test("parts any family's thought from its answer, and cuts only the answer, for any chunks", async () => {
    const given = [fc.constantFrom(...THOUGHTS), prose, prose, stops, sizes];
    const property = fc.asyncProperty(...given, async ({ open, close }, thought, rest, stop, lengths) => {
      const [reasoning, answer] = [`Hm? ${thought}`, `So${rest}`];
      const end = Math.min(...stop.map((each) => answer.indexOf(each)).filter((at) => at >= 0));
      expect(await read(cutInto(`${open}${reasoning}${close}\n\n${answer}`, lengths), stop)).toMatchObject({
        reasoning: reasoning.trim(),
        answer: answer.slice(0, end),
      });
    });
    await fc.assert(property, fuzzing());
  });

  test("reads any jumble of markers and stop strings the same for any chunks, and invents no text", async () => {
    const given = [fc.constantFrom("", "<think>Hm?</think>"), markedText, stops, sizes];
    const property = fc.asyncProperty(...given, async (thought, rest, stop, lengths) => {
      const text = thought + rest;
      const whole = await read([text], stop);
      expect(await read(cutInto(text, lengths), stop)).toEqual(whole);
      expect(text).toContain(whole.answer);
    });
    await fc.assert(property, fuzzing());
  });

  test.each([
    ["<think>Hm?</think>Oslo. END.", [". END", " "], "Oslo"],
    ["<think>Hm?</think>Oslo. ENOUGH", [". END", " "], "Oslo."],
    ["<think>Hm?</think>OsloEND More.</think>Bergen", ["END"], "Oslo"],
    ["<think>Hm?</think>Oslo. More.</think>BergenEND", ["END"], "Bergen"],
    ['<think>Is "</think>" next? END No.</think>BergenEND', ["END"], "Bergen"],
    ["<think>Is the </think> tag next? END No.</think>BergenEND", ["END"], "Bergen"],
  ])("cuts %j at %j to %j, whole or letter by letter", async (text, stop, answer) => {
    for (const pieces of [[text], [...text]]) expect((await read(pieces, stop)).answer).toBe(answer);
  });

  test("gets through one chunk that holds the longest thought, made of stop strings", async () => {
    expect((await read([`<think>${".".repeat(900_000)}</think>Oslo.`], ["."])).answer).toBe("Oslo");
  });

  test("leaves no stop string in an answer", async () => {
    const property = fc.asyncProperty(markedText, stops, sizes, async (text, stop, lengths) => {
      const { answer } = await read(cutInto(text, lengths), stop);
      expect(stop.filter((each) => answer.trimStart().includes(each))).toEqual([]);
    });
    await fc.assert(property, fuzzing());
  });

  test("takes written calls out of a text, and leaves the rest", () => {
    const property = fc.property(prose, calls, (said, made) => {
      const text = said + made.map((call) => `<tool_call>\n${JSON.stringify(call)}\n</tool_call>`).join("");
      expect(takeCalls(text, JSON_CALLS[0])).toEqual({ rest: said, calls: made });
      expect(toolsCalledInText(text, ["restart", "wipe"]).sort()).toEqual(
        [...new Set(made.map(({ name }) => name))].sort(),
      );
    });
    fc.assert(property, fuzzing(50));
  });

  test("gets through the longest answer of a model that loops", () => {
    expect(toolsCalledInText(`\`\`\`${"\n".repeat(999_000)}wipe`, ["wipe"])).toEqual([]);
    expect(defectIn({ answer: `${"</s>".repeat(50_000)}${"<".repeat(700_000)}s>` }, requestWith())).toBe(
      undefined,
    );
  });
});

describe.each([
  ["Ollama's", ollamaStream, recorded("ollama").chat, (client) => streamOllama(client, "/api/chat", {})],
  [
    "OpenAI's",
    openAiStream,
    recorded("llama-server").chat,
    (client) => streamOpenAi(client, requestWith(), {}),
  ],
])("%s stream", (_name, write, messages, streamFrom) => {
  /** What the pieces are read as, or the fault that they are. */
  function read(pieces) {
    const client = new HttpClient({ base: "http://127.0.0.1" });
    client.stream = async function* () {
      yield* pieces;
    };
    return generate({ stream: () => streamFrom(client) }, requestWith()).then(contentOf, (error) => {
      if (!(error instanceof ModelError)) throw error;
      return { fault: error.fault };
    });
  }
  const replies = fc.record({ text: prose, reasoning: prose, calls });

  test("gives back what was written, for any pieces and line ends", async () => {
    const ends = fc.constantFrom("\n", "\r\n");
    const property = fc.asyncProperty(replies, ends, sizes, async (reply, end, lengths) => {
      const text = write({ ...reply, finish: "stop" })
        .join("")
        .replaceAll("\n", end);
      expect(await read(cutInto(text, lengths))).toEqual({
        answer: reply.text,
        reasoning: reply.reasoning,
        toolCalls: reply.calls,
        finish: reply.calls.length > 0 ? "tool_calls" : "stop",
      });
    });
    await fc.assert(property, fuzzing(30));
  });

  test("is one reply or one fault when its text is damaged, for any pieces", async () => {
    const sample = write({ text: "Oslo is north", calls: [{ name: "wipe", arguments: {} }] }).join("");
    const inserts = [
      "\n",
      "\r",
      "\n\n",
      " ",
      "\n    \n",
      ": ping\n",
      "data: ",
      "event: error\n",
      "[DONE]",
      '"',
      "}",
    ];
    const property = fc.asyncProperty(mutated(sample, inserts), sizes, async (text, lengths) => {
      expect(await read(cutInto(text, lengths))).toEqual(await read([text]));
    });
    await fc.assert(property, fuzzing(50));
  });

  test("is a reply of the right types, or a fault, when a field has any other shape", async () => {
    const parts = [{ type: "thinking", thinking: [{ type: "text", text: "Hm" }] }];
    const tool_calls = [{ index: 0, id: "a", function: { name: "wipe", arguments: "{}" } }];
    const message = { content: parts, tool_calls };
    const sample = [{ message, choices: [{ delta: message }] }, ...messages];
    const frame = (json) => (write === ollamaStream ? `${json}\n` : `data: ${json}\n\n`);
    const property = fc.asyncProperty(mutatedJson(sample), async (changed) => {
      const pieces = [changed].flat().map((each) => frame(JSON.stringify(each)));
      const { answer = "", reasoning = "", toolCalls = [] } = await read(pieces);
      for (const text of [answer, reasoning, ...toolCalls.map(({ name }) => name)])
        expect(text).toBeTypeOf("string");
    });
    await fc.assert(property, fuzzing(100));
  });
});
