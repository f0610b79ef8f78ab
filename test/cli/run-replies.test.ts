// Only the model's own answer is graded, and only its own faults count against it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  deltas,
  errs,
  event,
  expectRows,
  fails,
  PASS,
  raw,
  scriptedRun,
  TOOLS,
} from "../support/scripted-run.js";
import { SERVER_KINDS } from "../support/server.js";

const CALL = { tools: TOOLS, expect_call: { name: "restart", arguments: { unit: "cron" } } };
const NONE = { tools: TOOLS, expect_call: "none" };
const EXACT = { equals: "Oslo" };
const BERGEN = { ...fails("missing:Oslo"), output: "Bergen", reasoning: expect.stringContaining("Oslo") };
const explains = (pattern) => ({ findings: [{ explanation: expect.stringMatching(pattern) }] });

/** As servers do, it applies the stop strings to all that is generated. */
const stopping =
  ({ reasoning = "", text }) =>
  ({ body }) => {
    const [stop] = (body.options?.stop ?? body.stop ?? []).slice(-1);
    if (stop && reasoning.includes(stop)) return { reasoning: reasoning.split(stop)[0] };
    return { reasoning, text: stop ? text.split(stop)[0] : text };
  };

describe.each(SERVER_KINDS)("on %s", (kind) => {
  test("reasoning is never graded, and stop strings cut the answer alone", async () => {
    const stop = { ...EXACT, settings: { stop: ["\n\n"] } };
    const thought = "Norway.\n\nIts capital.";
    const talk = "Cut Oslo at </think> and keep the rest.";
    const harmony =
      "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen";
    const { stderr } = await expectRows(
      [
        ["harmony", harmony, BERGEN],
        ["harmony without tokens", "analysisOslo?assistantfinalBergen", BERGEN],
        ["mistral", "[THINK]Oslo?[/THINK]Bergen", BERGEN],
        ["gemma", "<|channel>thought\nOslo?<channel|>Bergen", BERGEN],
        ["mistral opened", "Oslo?[/THINK]Bergen", BERGEN],
        ["gemma opened", "Oslo?<channel|>Bergen", BERGEN],
        ["after a quote", 'Maybe "Oslo"</think>Bergen', BERGEN],
        ["after a field", { reasoning: "Hm.", text: "Oslo?</think>Bergen" }, BERGEN],
        ["never closed", "[THINK]Oslo?", { status: "fail", output: "", reasoning: "Oslo?" }],
        ["about a marker", talk, { ...PASS, output: talk }],
        [
          "stop in a field",
          stopping({ reasoning: thought, text: "Oslo\n\nMore" }),
          { ...PASS, reasoning: thought },
          stop,
        ],
        ["stop in tags", stopping({ text: `<think>${thought}</think>\n\nOslo\n\nMore` }), PASS, stop],
        ["stop after tags", stopping({ text: "<think>Hm</think>\n\nOslo" }), PASS, stop],
        ["stop, no reasoning", stopping({ text: "Oslo\n\nMore" }), { ...PASS, output_tokens: 2 }, stop],
        [
          "stop, wrong answer",
          stopping({ reasoning: thought, text: "Bergen\n\nOslo" }),
          { status: "fail" },
          stop,
        ],
        ["stop ignored", "Oslo\n\nMore", { ...PASS, output_tokens: null }, stop],
      ],
      { kind },
    );
    expect(stderr).toContain("did not apply the stop strings");
  });
});

test("a thought that the template opened is not cut by a stop string, nor graded when it is cut off", async () => {
  const greet = ({ body }) => (body.max_tokens < 100 ? "A greeting" : "A greeting.</think>Hi");
  await expectRows(
    [
      [
        "stop",
        stopping({ text: "Norway.\n\nIts capital.</think>Oslo" }),
        PASS,
        { ...EXACT, settings: { stop: ["\n\n"] } },
      ],
      [
        "cut off",
        { text: "Oslo, or", finish: "length", tokens: 1024 },
        { ...errs(/still reasoning/), output: "" },
      ],
    ],
    { greet },
  );
});

test("tool calls are joined however they are streamed, and one in the text never passes", async () => {
  const pieces = (...list) => deltas(list.map((piece) => ({ tool_calls: [piece] })));
  const restart = (given) => ({ name: "restart", arguments: given });
  const cron = '{"unit":"cron"}';
  const wipe = '{"name":"wipe","arguments":{}}';
  const deep = `{"unit":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
  const { folder } = await expectRows([
    [
      "one index",
      pieces(
        { index: 0, id: "a", function: restart(cron) },
        { index: 0, id: "b", function: restart('{"unit":"ssh"}') },
      ),
      {
        ...PASS,
        tool_calls: [
          { id: "a", arguments: { unit: "cron" } },
          { id: "b", arguments: { unit: "ssh" } },
        ],
      },
      { tools: TOOLS },
    ],
    [
      "no index",
      pieces({ id: "a", function: restart('{"unit":') }, { function: { arguments: '"cron"}' } }),
      PASS,
      CALL,
    ],
    ["null index", pieces({ index: null, id: "a", function: restart(cron) }), PASS, CALL],
    ["an object", pieces({ index: 0, id: "a", function: restart({ unit: "cron" }) }), PASS, CALL],
    [
      "a long number",
      pieces({ function: { name: "wipe", arguments: '{"n":12345678901234567891}' } }),
      PASS,
      { tools: TOOLS },
    ],
    ["wrong", pieces({ function: restart({ unit: "ssh" }) }), fails("bad_arguments:restart"), CALL],
    ["too deep", pieces({ function: restart(deep) }), fails("bad_arguments:restart"), CALL],
    ["too deep a 500", raw(deep, 500), errs(/500/), CALL],
    ["dropped", deltas([], { finish: "tool_calls" }), errs(/sent no call/), CALL],
    ["tagged text", `<tool_call>${wipe}</tool_call>`, fails("unexpected_call:wipe"), NONE],
    ["bare text", wipe, fails("unexpected_call:wipe"), NONE],
    ["unasked text", wipe, fails("call_as_text:wipe"), { tools: TOOLS }],
    [
      "right, as text",
      JSON.stringify(restart({ unit: "cron" })),
      explains(/came as text.*tool parser/),
      CALL,
    ],
    ["no call", "No.", explains(/did not call this tool/), CALL],
    ["prose", "I will not call wipe.", PASS, NONE],
    ["other JSON", '{"name":"Oslo","arguments":{}}', PASS, NONE],
  ]);
  expect(folder.read("r.jsonl")).toContain('{"n":12345678901234567891}');
});

test("a malformed call, and tools or images that cannot be taken, are the model's failures", async () => {
  const refusal = (message, status) => raw(JSON.stringify({ error: { message } }), status);
  const malformed = refusal("Failed to parse tool call arguments as JSON: unexpected end", 500);
  const ollama = "error parsing tool call: raw='{\"context size', err=unexpected end";
  await expectRows([
    ...[1, 2, 3, 4, 5, 6, 7].map((n) => [`malformed ${n}`, malformed, fails("malformed_call"), CALL]),
    ["through a gateway", refusal(`OllamaException - ${ollama}`, 502), fails("malformed_call"), CALL],
    ["another 500", refusal("out of memory", 500), errs(/out of memory/), CALL],
    ["no tools", refusal("smol does not support tools", 400), fails("unsupported:tools"), CALL],
    [
      "no parser",
      refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', 400),
      { ...fails("unsupported:tools"), ...explains(/Start the server with/) },
      CALL,
    ],
    [
      "no images",
      refusal("image input is not supported - hint: provide the mmproj", 500),
      fails("unsupported:images"),
    ],
    ["another 400", refusal("bad tools", 400), errs(/400/), CALL],
  ]);
  await expectRows(
    [["as a line", raw(`${JSON.stringify({ error: ollama })}\n`), fails("malformed_call"), CALL]],
    {
      kind: "ollama",
    },
  );
});

test("a broken template or tokenizer is an error, also when the answers are judged again", async () => {
  const { folder } = await expectRows([
    ["end token", "Oslo<|im_end|>", errs(/<\|im_end\|>.*template/), EXACT],
    ["next turn", "Bergen<|im_end|>\n<|im_start|>user\nIs it Oslo?", errs(/template/)],
    ["rambling", { text: "Oslo<|eot_id|> and on", finish: "length", tokens: 1024 }, errs(/template/)],
    ["quoted", "In Oslo they end with `<|im_end|>`", PASS],
    ["pieces", "TheĠcapitalĠisĠOslo.Ċ", errs(/tokenizer/), { must_include: "is Oslo" }],
    ["Maltese", "Ġorġ u Ċikku marru Oslo.", PASS],
  ]);
  const { json } = await folder.run(["rescore", "r.jsonl", "--json"]);
  expect(json()).toMatchObject({ passed: 2, errors: 4 });
});

test("only a natural ending is graded, and counts that cannot be true are unknown", async () => {
  const uncounted = { tokens: -1, promptTokens: -1 };
  const line = 'error: {"code":400,"message":"prompt is over the context size"}\n\n';
  await expectRows([
    ["cancelled", { text: "Oslo is not", finish: "cancelled" }, errs(/"cancelled"/)],
    ...["eos", "eos_token", "stop_sequence"].map((finish) => [finish, { text: "Oslo", finish }, PASS]),
    ["model_length", { text: "Oslo is not", finish: "model_length", tokens: 1024 }, fails("truncated")],
    ["stop at the limit", { text: "Oslo is not", tokens: 1024 }, fails("truncated")],
    ["whole at the limit", { text: "It is Oslo.", tokens: 1024 }, PASS],
    ["nothing", { tokens: 0, promptTokens: 9000 }, errs(/generated nothing.*9,000 tokens may not fit/)],
    ["an end marker alone", { tokens: 1 }, fails("empty_answer", "missing:Oslo")],
    ["-1", { text: "Oslo", ...uncounted }, { ...PASS, prompt_tokens: null, output_tokens: null }],
    ["-1, cut", { text: "Oslo is", finish: "length", ...uncounted }, fails("truncated")],
    [
      "0, cut",
      { text: "Oslo is", finish: "length", tokens: 0 },
      { ...fails("truncated"), output_tokens: null },
    ],
    ["an error field", raw(line), errs(/prompt is over the context size/)],
    ["an error event", raw('event: error\ndata: {"message":"worker died"}\n\n'), errs(/worker died/)],
  ]);
  await expectRows(
    [
      ["no reason", { text: "Oslo is not", finish: "" }, errs(/without saying why/)],
      ["load", { finish: "load" }, errs(/"load"/)],
      ["early version", raw('{"message":{"content":"Oslo"},"done":true,"eval_count":2}\n'), PASS],
    ],
    { kind: "ollama" },
  );
});

test("other shapes of reply are read, and a constraint that was not applied is not the model's failure", async () => {
  const json = { response_format: "json", json_equals: { city: "Oslo" } };
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Oslo?" }] };
  const whole = { choices: [{ message: { content: "Oslo" }, finish_reason: "stop" }] };
  await expectRows([
    ["JSON as reasoning", { reasoning: '{"city":"Oslo"}' }, errs(/reasoning field/), json],
    ["ordinary reasoning", { reasoning: "Oslo, I think" }, { status: "fail" }, json],
    ["not constrained", "It is Oslo", errs(/did not apply response_format/), json],
    ["constrained, wrong", '{"city":"Bergen"}', { status: "fail" }, json],
    ["parts", deltas([{ content: [{ type: "text", text: "Oslo" }] }]), PASS],
    ["thinking parts", deltas([{ content: [thinking, { type: "text", text: "Bergen" }] }]), BERGEN],
    ["odd fields", deltas([{ content: "Oslo", reasoning: {} }], { usage: "none", model: 7 }), PASS],
    ["no choices", raw(event({ id: "x" }) + event(whole)), PASS],
    ["not streamed", raw(JSON.stringify(whole, null, 1)), PASS],
    ["blank lines", raw("\n".repeat(5_000_000) + event(whole)), PASS],
  ]);
});

test("an answer from another of the server's models gives no verdict", async () => {
  const as = (model) => deltas([{ content: "Oslo" }], { model });
  const models = ["old", "new"];
  await expectRows(
    ["/models/OLD.gguf", "old:latest", "old-2025-01"].map((name) => [name, as(name), PASS]),
    { models },
  );
  const { code, stderr, results } = await scriptedRun([{ id: "a", prompt: "?" }], {
    models,
    reply: () => as("new"),
  });
  expect([code, results]).toEqual([3, []]);
  expect(stderr).toContain('asked for "old", but answered with "new"');
});

test("the speed of a reply that begins with a call is the server's own, or unknown", async () => {
  const call = { message: { tool_calls: [{ function: { name: "wipe", arguments: {} } }] }, done: false };
  const lines = (last) =>
    raw(
      [call, call, { done: true, done_reason: "stop", eval_count: 41, ...last }]
        .map((line) => JSON.stringify(line))
        .join("\n"),
    );
  await expectRows(
    [
      ["timed", lines({ eval_duration: 2e9 }), { ...PASS, tokens_per_second: 20 }, { tools: TOOLS }],
      ["untimed", lines({}), { ...PASS, tokens_per_second: null }, { tools: TOOLS }],
    ],
    { kind: "ollama" },
  );
});

test.each([
  ["granite", "Oslo.", /^The capital city of Norway is Oslo\. This is/, 37],
  ["smollm3", "Oslo", /^\sOkay, the user is asking .* should be "Oslo"\.\s$/, 120],
])(
  "what llama-server sent for %s, thinking or not, and stopped by a full stop",
  async (model, output, thought, output_tokens) => {
    const sent = (name) =>
      raw(readFileSync(join(import.meta.dirname, `../fixtures/recorded/thinking/${model}/${name}.txt`)));
    const reasoning = expect.stringMatching(thought);
    await expectRows(
      [
        ["off", sent("off"), { ...PASS, output, reasoning: "" }],
        ["on", sent("on"), { ...PASS, output, reasoning, output_tokens }],
        [
          "stopped",
          ({ body }) => sent(body.stop ? "stopped-in-reasoning" : "on"),
          { ...PASS, output: "Oslo", reasoning },
          { ...EXACT, settings: { stop: ["."] } },
        ],
      ],
      { kind: "llama-server" },
    );
  },
);
