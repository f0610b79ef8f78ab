import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { importCases } from "../../../dist/capture/import.js";
import { InputError } from "../../../dist/support/errors.js";
import { project } from "../../support/cli.js";
import { fuzzing } from "../../support/fuzz.js";
import { ROOT } from "../../support/needs.js";
import { assistant, imported, logged, reasons, user } from "../../support/traffic.js";

const json = JSON.stringify;
const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const tool = { name: "weather", parameters: { type: "object", properties: { city: { type: "string" } } } };
const call = { id: "x", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
const calling = {
  expect_calls: ["weather"],
  meta: { answers: [{ calls: [{ arguments: { city: "Oslo" } }] }] },
};
const answered = (answer, more = {}) => ({ meta: { answers: [{ answer, ...more }] } });
const sse = (...deltas) =>
  `${deltas.map((delta) => `data: ${json({ choices: [{ delta }] })}\n\n`).join("")}data: [DONE]\n\n`;
const span = (attributes) => ({
  resourceSpans: [
    {
      scopeSpans: [
        {
          spans: [
            {
              spanId: "1",
              attributes: Object.entries(attributes).map(([key, stringValue]) => ({
                key,
                value: { stringValue },
              })),
            },
          ],
        },
      ],
    },
  ],
});
const chat = {
  params: { system: "Be brief.", temperature: 0.3 },
  messages: [user("Stale")],
  history: {
    currentId: "a2",
    messages: {
      u1: { ...user("First wording"), parentId: null },
      a1: { ...assistant("Old"), parentId: "u1" },
      u2: {
        ...user("Edited"),
        parentId: null,
        childrenIds: ["a2", "a3"],
        files: [{ type: "image", url: `data:image/png;base64,${PNG}` }],
      },
      a2: {
        ...assistant('<details type="reasoning">&gt; hm</details>\nNew'),
        parentId: "u2",
        sources: [{ source: { name: "a.md" }, document: ["Text"] }],
      },
      a3: { ...assistant("Worse"), parentId: "u2", annotation: { rating: -1 } },
    },
  },
};
const block = (text, more = {}) => ({ type: "contentBlock", content: [{ type: "text", text }], ...more });
const llmRow = (more) => ({
  conversation_id: "c",
  options_json: {},
  system: "S",
  tools: [{ name: "weather", input_schema: tool.parameters }],
  ...more,
});

/** The records of a file, and the cases that they must give. */
const SAMPLES = {
  "Open WebUI chats": [
    [{ chat }],
    [
      {
        system: "Be brief.",
        prompt: "Edited",
        settings: { temperature: 0.3 },
        images: [expect.stringMatching(/\.png$/)],
        documents: [{ name: "a.md", text: "Text" }],
        meta: { answers: [{ answer: "New" }, { answer: "Worse", rating: "bad" }] },
      },
    ],
  ],
  "Open WebUI feedback": [
    [{ type: "rating", data: { rating: "1" }, meta: { message_id: "a1" }, snapshot: { chat: { chat } } }],
    [{ prompt: "First wording", ...answered("Old", { rating: "good" }) }],
  ],
  "LM Studio": [
    [
      {
        systemPrompt: "S",
        messages: [
          { currentlySelected: 1, versions: ["Old", "Chosen"].map((text) => user([{ type: "text", text }])) },
          {
            versions: [
              {
                role: "assistant",
                steps: [
                  block("hm", { style: { type: "thinking" } }),
                  block("Yes", {
                    genInfo: {
                      identifier: "q",
                      predictionConfig: {
                        fields: [
                          { key: "llm.prediction.topPSampling", value: { checked: true, value: 0.8 } },
                        ],
                      },
                    },
                  }),
                ],
              },
            ],
          },
        ],
      },
    ],
    [{ system: "S", prompt: "Chosen", settings: { top_p: 0.8 }, ...answered("Yes", { model: "q" }) }],
  ],
  "a log of a streamed call": [
    [
      {
        request: json({ messages: [user("Q")], tools: [{ type: "function", function: tool }] }),
        response: sse(
          ...['{"city":', '"Oslo"}'].map((piece) => ({
            tool_calls: [{ index: 0, function: { name: "weather", arguments: piece } }],
          })),
        ),
      },
    ],
    [{ prompt: "Q", tools: [tool], ...calling }],
  ],
  "Ollama's request log": [
    [
      {
        model: "m",
        system: "S",
        prompt: "Q",
        format: "json",
        think: false,
        options: { num_predict: -1, seed: 7 },
      },
    ],
    [{ system: "S", prompt: "Q", response_format: "json", settings: { seed: 7, think: "off" } }],
  ],
  "fine-tuning with old functions": [
    [
      {
        functions: [tool],
        messages: [
          user("Q"),
          { role: "assistant", function_call: call.function },
          { role: "function", name: "weather", content: "rain" },
          assistant("<think>hm</think>Wet"),
          user("Bye"),
          { ...assistant("Bye"), weight: 0 },
        ],
      },
    ],
    [
      {
        messages: [
          user("Q"),
          { tool_calls: [{ id: "call00001" }] },
          { content: "rain", tool_call_id: "call00001" },
        ],
        ...answered("Wet"),
      },
    ],
  ],
  "a batch whose output comes first": [
    [
      { custom_id: "b", response: { status_code: 200, body: logged("", "Two").response } },
      { custom_id: "a", body: logged("One?").request },
      { custom_id: "b", body: logged("Two?").request },
    ],
    [
      { prompt: "One?", meta: expect.not.objectContaining({ answers: expect.anything() }) },
      { prompt: "Two?", ...answered("Two") },
    ],
  ],
  "Anthropic's dialect": [
    [
      {
        request: {
          system: [{ type: "text", text: "S" }],
          messages: [user([{ type: "text", text: "Q" }])],
          tools: [{ name: "weather", input_schema: tool.parameters }],
        },
        response: assistant([{ type: "tool_use", id: "t", name: "weather", input: { city: "Oslo" } }]),
      },
    ],
    [{ system: "S", prompt: "Q", ...calling }],
  ],
  ShareGPT: [
    [
      {
        conversations: [{ from: "human", value: "Q" }],
        chosen: { from: "gpt", value: "A" },
        rejected: { from: "gpt", value: "B" },
      },
    ],
    [
      {
        prompt: "Q",
        meta: {
          answers: [
            { answer: "A", rating: "good" },
            { answer: "B", rating: "bad" },
          ],
        },
      },
    ],
  ],
  "LiteLLM's spend log": [
    [
      {},
      { cache_hit: "True" },
      { proxy_server_request: logged("Q… (litellm_truncated 9 chars)").request },
    ].map((more) => ({
      call_type: "acompletion",
      messages: {},
      proxy_server_request: logged("Q").request,
      response: logged("", "A").response,
      ...more,
    })),
    [{ prompt: "Q", ...answered("A") }],
  ],
  llm: [
    [
      llmRow({
        prompt: "Q",
        response: "",
        tool_calls: [{ name: "weather", arguments: { city: "Oslo" }, tool_call_id: "x" }],
      }),
      llmRow({ prompt: "", response: "Wet", tool_results: [{ tool_call_id: "x", output: "rain" }] }),
    ],
    [
      { system: "S", prompt: "Q", ...calling },
      { messages: [user("Q"), { role: "assistant" }, { content: "rain" }], ...answered("Wet") },
    ],
  ],
  Langfuse: [
    [
      {
        trace: { scores: [{ name: "user-feedback", value: 1, source: "API" }] },
        observations: [
          { type: "SPAN" },
          {
            type: "GENERATION",
            input: json([user("Q"), { role: "tool", content: { type: "function", function: tool } }]),
            output: json({ role: "assistant", additional_kwargs: { tool_calls: [call] } }),
          },
        ],
      },
    ],
    [{ prompt: "Q", tools: [tool], expect_calls: ["weather"], meta: { answers: [{ rating: "good" }] } }],
  ],
  "OpenTelemetry's three dialects": [
    [
      span({
        "gen_ai.input.messages": json([{ role: "user", parts: [{ type: "text", content: "One" }] }]),
        "gen_ai.output.messages": json([{ role: "assistant", parts: [{ type: "text", content: "A" }] }]),
        "gen_ai.request.temperature": "0.5",
      }),
      span({
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Two",
        "gen_ai.completion.0.content": "B",
      }),
      span({
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Three",
        "llm.tools.0.tool.json_schema": json(tool),
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "weather",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": call.function.arguments,
      }),
    ],
    [
      { prompt: "One", settings: { temperature: 0.5 }, ...answered("A") },
      { prompt: "Two", ...answered("B") },
      { prompt: "Three", ...calling },
    ],
  ],
  HAR: [
    [
      {
        log: {
          entries: [
            {
              startedDateTime: "",
              request: { postData: { text: json(logged("Q").request) } },
              response: {
                content: {
                  encoding: "base64",
                  text: gzipSync(json(logged("", "A").response)).toString("base64"),
                },
              },
            },
          ],
        },
      },
    ],
    [{ prompt: "Q", ...answered("A") }],
  ],
};

test.each(Object.entries(SAMPLES))("reads %s", async (_, [records, cases]) => {
  expect((await imported({ "export.txt": records })).written).toMatchObject(cases);
});

test("reads a recording of format 1", async () => {
  const here = project();
  const summary = await importCases([join(ROOT, "test/fixtures/recording-1.jsonl")], {
    out: here.path("out.yaml"),
  });
  expect(summary).toMatchObject({
    source: "record",
    cases: 3,
    skipped: [{ reason: "the request failed", count: 1 }],
  });
  expect(here.read("out.yaml").match(/- answer: /g)).toHaveLength(3);
  expect(here.read("out.yaml").match(/truncated: warn/g)).toHaveLength(3);
});

test("reads a Langfuse table", async () => {
  const cell = (value) => `"${json(value).replaceAll('"', '""')}"`;
  const table = `id,type, input ,output,modelParameters\n1,GENERATION,${cell([user("Q")])},A,${cell({ top_k: 4 })}\n2,SPAN,x,y,\n`;
  expect((await imported({ "t.csv": table })).written).toMatchObject([
    { prompt: "Q", settings: { top_k: 4 }, ...answered("A") },
  ]);
});

test("converts promptfoo's assertions, and runs and reads nothing else", async () => {
  const config = `prompts: [file://chat.json, file://make.js]
providers: [{ id: x, config: { temperature: 0.2 } }]
defaultTest: { assert: [{ type: not-icontains, value: a.b }] }
tests:
  - file://tests.csv
  - vars: { q: [One, Two] }
    assert:
      - { type: contains-any, value: ["{{q}}", "(x)"] }
      - { type: javascript, value: "process.exit(9)" }
      - { type: equals, value: x, transform: output.trim() }
      - { type: word-count, value: { max: 9 } }
  - vars: { q: file://${join(ROOT, "package.json").replace("package.json", "../outside.txt")} }
`;
  const { written, dropped, skipped } = await imported({
    "p.yaml": config,
    "chat.json": json([{ role: "system", content: "{% if q %}S{% endif %}" }, user("Ask {{ q }}")]),
    "tests.csv": 'q,__expected1,__expected2\n"say ""hi""",contains: hi,note: exact\n',
  });
  expect(written).toMatchObject([
    {
      system: "S",
      prompt: 'Ask say "hi"',
      must_include: ["hi"],
      equals: ["note: exact"],
      must_not_match: ["(?i)a\\.b"],
      settings: { temperature: 0.2 },
    },
    { prompt: "Ask One", must_match: ["One|\\(x\\)"], max_words: 9, severity: { max_words: "fail" } },
    { prompt: "Ask Two" },
  ]);
  expect(reasons(dropped)).toEqual({
    "the assertion javascript: it is code": 2,
    "the assertion equals: it checks the result of a transform": 2,
  });
  expect(Object.values(reasons(skipped))).toEqual([4, 1]);
});

const three = ["One", "Two", "Three"].map((prompt) => logged(prompt));
const padded = three.map((record) => ({ ...record, padding: "\\é".repeat(800_000) }));

test.each(
  Object.entries({
    "an indented array": json(three, null, 2),
    "indented objects in a row": three.map((record) => json(record, null, 1)).join("\r\n"),
    "UTF-16": Buffer.from(`\ufeff${json(three)}`, "utf16le"),
    "lines behind a logger's prefix": three.map((record) => `[12:00] INFO ${json(record)}`).join("\n"),
    "damaged lines": `{"request": {"mess\n${three.map((record) => json(record)).join("\n")}\n{"requ`,
    "a wrapper too long to read whole": json({ count: 3, data: padded, next: null }),
  }),
)("reads %s", async (_, content) => {
  expect((await imported({ log: content })).written.map(({ prompt }) => prompt)).toEqual([
    "One",
    "Two",
    "Three",
  ]);
});

test.each([
  ["", /is empty/],
  ["[]", /holds no records/],
  ["Dear diary", /no format that import knows: it is not JSON/],
  ['{"name": "x"}', /the first has: name/],
  [json(three, null, 2).slice(0, -30), /it was cut off/],
  ['[\n{"a": 1},\n{"a": nope}]', /log:3: .*not valid JSON/],
  ["[".repeat(100_000), /nested deeper/],
  [gzipSync("{}"), /compressed with gzip/],
  ['{"swapgate_recording": 2}', /newer than the format 1/],
])("names what is wrong with file %#", async (content, message) => {
  await expect(imported({ log: content })).rejects.toThrow(message);
});

test("gives only its own errors for records with any value in any place", async () => {
  const promptfoo = {
    prompts: ["{{a}}"],
    providers: [{ config: { tools: [tool] } }],
    defaultTest: {},
    scenarios: [{ config: [{}], tests: [{}] }],
    tests: [
      {
        vars: { a: "x" },
        options: {},
        assert: [
          { type: "is-json", value: {} },
          { type: "regex", value: "x" },
        ],
      },
    ],
  };
  const files = [...Object.values(SAMPLES).map(([records]) => records), [promptfoo]];
  const places = (value) =>
    Object.entries(value).flatMap(([key, item]) => [
      [value, key],
      ...(item && typeof item === "object" ? places(item) : []),
    ]);
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(null, [], {}, [null], "", "constructor", { toString: 1 }, "[{}]", -1),
  );
  const here = project();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...files),
      fc.array(fc.tuple(fc.nat(), odd), { minLength: 1, maxLength: 3 }),
      fc.nat(),
      async (file, changes, cut) => {
        const records = JSON.parse(json(file));
        const all = places(records);
        for (const [index, value] of changes) all[index % all.length][0][all[index % all.length][1]] = value;
        const text = records.map((record) => json(record)).join("\n");
        here.write("log", cut % 10 === 0 ? text.slice(0, cut % text.length) : text);
        await importCases([here.path("log")], { out: here.path(`${run++}/out.yaml`) }).catch((error) => {
          if (!(error instanceof InputError)) throw error;
        });
      },
    ),
    fuzzing(300),
  );
}, 120_000);
