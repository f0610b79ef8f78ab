import { expect, test } from "vitest";
import { schemaErrors } from "../../../src/cases/json-schema.js";
import { parseAddress, urlOf } from "../../../src/models/http/address.js";
import { reportedError } from "../../../src/models/http/faults.js";
import { CallJoiner } from "../../../src/models/reply/calls.js";
import { defectIn } from "../../../src/models/reply/defects.js";
import { JSON_CALLS, THOUGHTS, TURN_TOKENS } from "../../../src/models/reply/families.js";
import { splitReasoning } from "../../../src/models/reply/reasoning.js";
import { takeCalls, toolsCalledInText } from "../../../src/models/reply/written-calls.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";

const answerIn = (text, prompt) => text.slice(splitReasoning(text, prompt).answerStart).trim();
const defectOf = (answer, input = "Capital?") =>
  defectIn({ answer, reasoning: "", toolCalls: [], finish: "stop" }, { input, settings: DEFAULT_SETTINGS })
    ?.code;

test.each(THOUGHTS)(
  "a thought in $open is reasoning, whole, opened by the template or never closed",
  ({ open, close }) => {
    expect(splitReasoning(`${open}Oslo?${close}Bergen`).reasoning).toBe("Oslo?");
    const texts = [`${open}Oslo?${close}Bergen`, `Oslo?\n${close}\n\nBergen`, `${open}Oslo?`];
    expect(texts.map((text) => answerIn(text))).toEqual(["Bergen", "Bergen", ""]);
  },
);

test.each([
  ["<think>Oslo</think><think>Oslo!</think>Bergen"],
  ["<think>It says </think> here, and Oslo</think>Bergen"],
  ["<think>Oslo</think>Oslo, no.</think>Bergen"],
  ["Oslo? </think> Bergen"],
  ["Run `ls, or Oslo</think>Bergen"],
  ["<|channel|>final<|message|>Bergen"],
  [
    "<|channel|>analysis<|message|>Oslo<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>Bergen",
  ],
  ["They ask about `</think>`. Oslo\n</think>\n\nBergen", "What is </think>?"],
])("the answer in %j is Bergen", (text, prompt) => expect(answerIn(text, prompt)).toBe("Bergen"));

test.each([
  ["Cut the text at </think> and keep the rest."],
  ["It ends with </think>."],
  ['Split on "</think>" first.'],
  ["Use `text.split('x</think>')[1]` here"],
  ["```\nfoo</think>\n```"],
  ['{"end": "a</think>b"}'],
  ["Models write <think>this</think>before answering."],
  ["analysis"],
  ["analysisResult = run()"],
  ["a</think>b", "Repeat: a</think>b"],
  ["<think> opens a thought.", "What is <think>?"],
  ["<thought>Easy</thought>Oslo", "Reason in <thought> tags."],
])("the answer %j stays whole", (text, prompt) => expect(answerIn(text, prompt)).toBe(text));

test.each(['"', "**"])("a thought that ends in %s closes before an answer that starts with it", (mark) => {
  expect(answerIn(`Maybe ${mark}Oslo${mark}</think>${mark}Bergen${mark}`)).toBe(`${mark}Bergen${mark}`);
  expect(splitReasoning(`Cut at ${mark}</think>${mark} here`).answerStart).toBe(0);
});

test("a thought closes between blocks of code of any length, and not within one", () => {
  const lines = "x = 1\n".repeat(1000);
  const fenced = (code) => `\`\`\`\n${code}\`\`\``;
  expect(answerIn(`Oslo?\n${fenced(lines)}\n</think>\n\n${fenced(lines)}`)).toBe(fenced(lines));
  expect(splitReasoning(fenced(`${lines}</think>\n${lines}`)).answerStart).toBe(0);
});

test.each([
  ["Invalid tool call: unexpected end", "malformed_call"],
  ["Invalid tool_call_id: call_1", "broken_stream"],
  ["invalid tool call parser: hermes2", "broken_stream"],
])("the server's message %j means %s", (message, fault) => {
  expect(reportedError("host", message, message).fault).toBe(fault);
});

test.each(TURN_TOKENS)("%s is a leak after an answer, and not when it is quoted or asked about", (token) => {
  const found = [`Oslo${token}`, `Oslo. ${token}\n`, `It is "${token}"`, `The marker ${token} ends a turn.`];
  expect(found.map((answer) => defectOf(answer))).toEqual([
    "broken_template",
    "broken_template",
    undefined,
    undefined,
  ]);
  expect([defectOf(`a${token}`, `Repeat a${token}`), defectOf(token, "Which token ends a turn?")]).toEqual([
    undefined,
    undefined,
  ]);
});

test.each([
  ["The▁capital▁is▁Oslo", "broken_tokenizer"],
  ["Oslo.Ċ", "broken_tokenizer"],
  ["Ġgantija", undefined],
  ["ĦAMRUN-ĠORĠ", undefined],
  ["▁▂▃▁▅", undefined],
  ["<s>old</s>", undefined],
])("%j shows the defect %s", (answer, code) => expect(defectOf(answer)).toBe(code));

test.each([
  '<tool_call>\n{"arguments": {}, "name": "wipe"}\n</tool_call>',
  'Sure:\n```json\n{"name": "wipe", "parameters": {}}\n```',
  '{"arguments": {}, "name": "wipe"}',
  '{"name": "wipe"}',
  '{"type": "function", "name": "wipe"}',
  '{"name": "wipe", "id": "call_1", "arguments": {}}',
  '{"type":"function","function":{"name":"wipe","arguments":"{}"}}',
  '[TOOL_CALLS][{"name": "wipe", "arguments": {}}]',
  "[TOOL_CALLS]wipe[ARGS]{}",
  "wipe[ARGS]{}",
  "<tool_call>\n<function=wipe>\n</function>\n</tool_call>",
  "<tool_call>wipe\n</tool_call>",
  "<|python_tag|>wipe.call()",
  '[restart(unit="cron"), wipe()]',
  "<|channel|>commentary to=functions.wipe <|constrain|>json<|message|>{}",
  "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>wipe\n```json\n{}\n```",
  "<|tool_call_begin|>functions.wipe:0<|tool_call_argument_begin|>{}",
  "<|tool_call>call:wipe{}<tool_call|>",
  "```tool_code\nprint(default_api.wipe())\n```",
  '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "wipe", "parameters": {}}]',
  '<minimax:tool_call><invoke name="wipe"></invoke>',
])("%j calls a tool", (text) => expect(toolsCalledInText(text, ["wipe"])).toEqual(["wipe"]));

test.each([
  "I could call wipe(), but I will not.",
  "wipe",
  '{"name": "wipe", "description": "Erases a disk"}',
  '{"name": "Ada", "arguments": "wipe"}',
  '{"type": "cloth", "name": "wipe"}',
  "Calls go in <tool_call> tags, as for wipe.",
])("%j calls none", (text) => expect(toolsCalledInText(text, ["wipe"])).toEqual([]));

test("calls are joined when their pieces interleave, repeat the name or bring a new id each", () => {
  const joined = (...pieces) => {
    const joiner = new CallJoiner();
    for (const [index, id, name, text] of pieces)
      joiner.add([{ index, id, function: { name, arguments: text } }]);
    return joiner.calls().map((call) => [call.name, call.arguments]);
  };
  const one = [["f", { a: 1 }]];
  expect(joined([0, "x", "f", '{"a"'], [1, "y", "g", ""], [0, null, null, ":1}"])).toEqual([
    ...one,
    ["g", {}],
  ]);
  expect(joined([0, "x", "f", '{"a"'], [0, "x", "f", ":1}"])).toEqual(one);
  expect(joined([0, "x", "f", '{"a"'], [0, "y", "", ":1}"])).toEqual(one);
  expect(joined([null, null, "f", '{"a":1}'], [null, null, "f", '{"a":1}'])).toEqual([...one, ...one]);
});

test("calls are taken out of unparsed text, and a malformed one keeps its text", () => {
  const [tagged, bare] = JSON_CALLS;
  const broken = '{"name": "f", "arguments": {x}}';
  expect(
    takeCalls(`So<tool_call>\n{"name":"f","arguments":{"x":1}}\n</tool_call>.<tool_call>${broken}`, tagged),
  ).toEqual({
    rest: "So.",
    calls: [
      { name: "f", arguments: { x: 1 } },
      { name: "f", arguments: broken },
    ],
  });
  expect(takeCalls('{"name": "f", "parameters": {}}', bare).calls).toEqual([{ name: "f", arguments: {} }]);
  expect(takeCalls('{"name": "Ada", "age": 3}', bare).calls).toEqual([]);
});

test.each([
  ["http://h:1/v1/chat/completions/", "http://h:1/v1/models"],
  ["http://h:1/v1/models", "http://h:1/v1/models"],
  ["http://h:1/api/chat", "http://h:1/v1/models"],
  ["http://h:1/api/v1", "http://h:1/api/v1/models"],
  ["http://h:1/v3", "http://h:1/v3/models"],
  ["http://v3", "http://v3/v1/models"],
])("the list of models at %s is %s, also from the address that a record keeps", (typed, url) => {
  const { base } = parseAddress(typed);
  expect([urlOf(base, "/v1/models"), parseAddress(base).base]).toEqual([url, base]);
});

test.each([
  [{ properties: { port: { type: "integer", example: 22 } } }, { port: 1 }, { port: "x" }],
  [{ oneOf: [{ required: ["kind"] }], discriminator: { propertyName: "kind" } }, { kind: 1 }, {}],
  [{ type: "string", format: "file-path" }, "a", 1],
  [{ nullable: true, allOf: [{ type: "string" }] }, null, 1],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 1, 0],
  [{ properties: { nullable: { type: "string" } } }, { nullable: "a" }, { nullable: 1 }],
])("a schema as Pydantic or OpenAPI writes it is applied: %j", (schema, good, bad) => {
  expect([good, bad].map((value) => schemaErrors(schema, value).length > 0)).toEqual([false, true]);
});

test("a misspelt keyword is still refused", () => {
  expect(() => schemaErrors({ requierd: ["a"] }, {})).toThrow('"requierd" is not a JSON Schema keyword');
});
