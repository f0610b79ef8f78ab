import { expect, test } from "vitest";
import { redacted } from "../../../dist/capture/suite/redact.js";
import { requestOf } from "../../../dist/capture/wire/request.js";
import { imported, logged, user } from "../../support/traffic.js";

const json = JSON.stringify;

test.each([
  [{ parallel_tool_calls: false, repeat_last_n: 0 }, 2],
  [{ options: { repeat_last_n: 256 } }, 1],
  [{ parallel_tool_calls: true, repeat_last_n: 64, min_p: "0", logit_bias: {}, grammar: null }, 0],
])("counts the settings of %j that a case cannot send", (settings, count) => {
  expect(requestOf({ messages: [user("Hi")], ...settings }).losses).toHaveLength(count);
});

test.each([
  [{ instructions: "A", input: [{ role: "developer", content: "B" }, user("Hi")] }, ["A", "B", "Hi"]],
  [{ instructions: "A", input: [{ role: "system", content: "A" }, user("Hi")] }, ["A", "Hi"]],
  [{ systemInstruction: { parts: [{ text: "A" }] }, contents: [user("Hi")] }, ["A", "Hi"]],
])("keeps each system prompt of %j once", (body, texts) => {
  expect(requestOf(body).messages.map(({ content }) => content)).toEqual(texts);
});

test("reads spans with one event for each message", async () => {
  const span = (...events) => ({
    spanId: "1",
    events: events.map(([name, attributes]) => ({ name: `gen_ai.${name}`, attributes })),
  });
  const body = (value) => ({ "gen_ai.event.content": json(value) });
  const { written, skipped } = await imported({
    log: [
      span(
        ["system.message", body({ content: "S" })],
        ["user.message", body(user("A"))],
        ["choice", body({ message: { content: "a" } })],
      ),
      span(
        ["user.message", { content: json([{ text: "B" }]) }],
        ["choice", { message: json([{ text: "b" }]) }],
      ),
      span(["user.message", { content: '{"c":1}' }], ["choice", { message: '{"d":1}' }]),
      span(
        ["user.message", { content: "E" }],
        ["assistant.message", { content: json([{ toolUse: {} }]) }],
        ["user.message", { content: "F" }],
      ),
    ],
  });
  expect(written.map(({ system, prompt, meta }) => [prompt, system, meta.answers[0].answer]).sort()).toEqual([
    ["A", "S", "a"],
    ["B", undefined, "b"],
    ['{"c":1}', undefined, '{"d":1}'],
  ]);
  expect(skipped).toMatchObject([{ reason: "it has tool calls in Bedrock's form", count: 1 }]);
});

test("reads log records, also where two calls overlap", async () => {
  const wrapped = (value) => {
    if (Array.isArray(value)) return { arrayValue: { values: value.map(wrapped) } };
    return typeof value === "string" ? { stringValue: value } : { kvlistValue: { values: pairs(value) } };
  };
  const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value: wrapped(value) }));
  const log = (spanId, name, body, attributes = {}) => ({
    observedTimeUnixNano: "1",
    spanId,
    eventName: name && `gen_ai.${name}`,
    body: wrapped(body),
    attributes: pairs(attributes),
  });
  const said = (role, content) => [{ role, parts: [{ type: "text", content }] }];
  const whole = {
    "gen_ai.input.messages": said("user", "C"),
    "gen_ai.output.messages": said("assistant", "c"),
  };
  const logRecords = [
    log("1", "system.message", { content: "S" }),
    log("2", undefined, { content: "B" }, { "event.name": "gen_ai.user.message" }),
    log("1", "user.message", { content: "A" }),
    log("2", "choice", { message: { content: "b" } }),
    log("1", "choice", { message: { content: "a" } }),
    log("1", "choice", { message: { content: "another" } }),
    log("3", "client.inference.operation.details", {}, whole),
    log("", "user.message", { content: "D" }),
    log("4", undefined, "Listening on port 80"),
    log("5", "system.message", { content: "S" }),
    log("5", "user.message", { content: "Never answered" }),
    log("6", "user.message", { content: "Refused" }),
    log("6", "choice", {}, { "error.type": "500" }),
  ];
  const { written, skipped } = await imported({ log: [{ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }] });
  expect(written.map(({ system, prompt, meta }) => [prompt, system, meta.answers[0].answer]).sort()).toEqual([
    ["A", "S", "a"],
    ["B", undefined, "b"],
    ["C", undefined, "c"],
  ]);
  expect(skipped.map(({ reason, count }) => `${count} ${reason}`)).toEqual([
    "1 a logged message without the id of its span",
    "1 a log record that is no call of a model",
    "1 the request failed",
    "1 a logged call without its answer (no gen_ai.choice record)",
  ]);

  const unanswered = Array.from({ length: 1005 }, (_, n) => log(`a${n}`, "user.message", { content: "Q" }));
  const many = await imported({ log: [...unanswered, ...logRecords.slice(0, 5)] });
  expect([many.written.length, many.skipped]).toMatchObject([2, [{ count: 1005 }]]);
});

test("an answer of many colons is no stream, and does not hang the import", async () => {
  const answer = ":) ".repeat(200).trim();
  const { written } = await imported({ log: [{ model: "m", prompt: "Q", response: answer }] });
  expect(written[0].meta.answers).toMatchObject([{ answer }]);
});

test("gives an IBAN one stand-in in any letter case, and leaves a hash that passes its checksum", () => {
  const clean = (text) => redacted(text, false).value;
  const expected = clean("to DE89370400440532013000 by noon");
  expect(expected).not.toContain("3704");
  expect(clean("to de89 3704 0044 0532 0130 00 by noon")).toBe(expected);
  expect(clean("gb82west12345698765432")).toBe(clean("GB82WEST12345698765432"));
  for (let check = 10; check < 100; check += 1) {
    const hash = `de${check}a1b2c3d4e5f6a7b8c9d0e1f2a3b4`;
    expect(clean(hash)).toBe(hash);
  }
});

test("replaces a labelled secret where it stands bare in another case, but not a mere number", async () => {
  const { written } = await imported({
    log: [
      logged("Try tr0ub4dor77 and 12345678"),
      logged('password: tr0ub4dor77 or password="12345678"', "No", { system: "S" }),
    ],
  });
  expect(json(written)).not.toContain("tr0ub4dor77");
  expect(json(written)).toMatch(/Try REDACTED_\w+ and 12345678/);
});

test("pairs a promptfoo test only with the prompts that it names", async () => {
  const { written } = await imported({
    "p.yaml": `prompts: [{ raw: "A {{q}}", label: "sum:short" }, { raw: "B {{q}}", label: ask }]
providers: [{ id: x, config: { instructions: Be brief. } }]
tests: [{ vars: { q: x }, prompts: [sum] }, { vars: { q: y }, prompts: ["a*"] }, { vars: { q: z } }]
`,
  });
  expect(written.map(({ prompt }) => prompt).sort()).toEqual(["A x", "A z", "B y", "B z"]);
  expect(written[0].system).toBe("Be brief.");
});

test.each([
  ["{ id: x, transform: JSON.parse(output).label }", undefined],
  ["{ id: x }", ["spam"]],
])(
  "keeps an assertion under the provider %s only if it checks the answer itself",
  async (provider, equals) => {
    const { written } = await imported({
      "p.yaml": `prompts: [Hi]\nproviders: [${provider}]\ntests: [{ assert: [{ type: equals, value: spam }] }]\n`,
    });
    expect(written.map((one) => one.equals)).toEqual([equals]);
  },
);
