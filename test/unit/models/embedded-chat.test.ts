import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChatTemplate } from "../../../src/models/embedded/chat-template.js";
import { ReplyReader } from "../../../src/models/embedded/child/reply.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";

const THOUGHT = { open: "<think>", close: "</think>", openedByPrompt: false };
const CALL = { open: "<tool_call>", close: "</tool_call>" };

function read(pieces, dialect, stops = []) {
  const reader = new ReplyReader(dialect, stops);
  const chunks = [...pieces.flatMap((piece) => reader.read(piece)), ...reader.end()];
  const of = (type) => chunks.filter((chunk) => chunk.type === type);
  const textOf = (type) =>
    of(type)
      .map(({ text }) => text)
      .join("");
  return {
    reasoning: textOf("reasoning"),
    answer: textOf("answer"),
    calls: of("tool_call").map(({ call }) => call),
  };
}

describe("reading a reply", () => {
  it("gives the same parts however the tokens split it", () => {
    const text =
      '<think>\na < b</think>\n\nSo <think> it.<tool_call>\n{"name":"f","arguments":{"x":1}}\n</tool_call>ok END more';
    const cuts = fc
      .uniqueArray(fc.nat(text.length))
      .map((at) => [0, ...at.sort((a, b) => a - b), text.length]);
    const property = fc.property(cuts, (at) => {
      const pieces = at.slice(1).map((end, index) => text.slice(at[index], end));
      expect(read(pieces, { thought: THOUGHT, call: CALL }, ["more", " END"])).toEqual({
        reasoning: "a < b",
        answer: "So <think> it.ok",
        calls: [{ name: "f", arguments: { x: 1 } }],
      });
    });
    fc.assert(property, { seed: 1 });
  });

  it("releases what only looked like the start of a stop string", () => {
    expect(read(["one EN"], {}, [" END"]).answer).toBe("one EN");
  });

  it("keeps a malformed call as text", () => {
    const call = '{"name": "f", "arguments": {x}}';
    expect(read([`<tool_call>${call}`], { call: CALL }).calls).toEqual([{ name: "f", arguments: call }]);
  });

  it("reads a call that is bare JSON", () => {
    const dialect = { call: { open: '{"name":', restore: '{"name":' } };
    expect(read(['{"name": "f", "parameters": {}}'], dialect).calls).toEqual([{ name: "f", arguments: {} }]);
  });
});

describe("a chat template", () => {
  const open = (template) => new ChatTemplate({ template, bos: "<s>", eos: "</s>" });
  const prepare = (template, think, rest) =>
    open(template).prepare({
      input: [{ role: "user", content: "{{ 1 }}" }],
      settings: { ...DEFAULT_SETTINGS, think },
      ...rest,
    });
  const SWITCHED =
    "{{ bos_token }}{{ messages[0].content }}{% if enable_thinking is false %}<think></think>{% endif %}";
  const ALWAYS = "A:<think>";

  it("gets the thinking switch only when one was set", () => {
    expect(prepare(SWITCHED, "default").prompt).toBe("<s>{{ 1 }}");
    expect(prepare(SWITCHED, "off").prompt).toBe("<s>{{ 1 }}<think></think>");
    expect([SWITCHED, ALWAYS, "A:"].map((template) => open(template).canThink)).toEqual([true, true, false]);
  });

  it("that opens a thought has it read as reasoning, or closed when thinking is off", () => {
    expect(read(["hm</think>yes"], prepare(ALWAYS, "on").dialect)).toMatchObject({
      reasoning: "hm",
      answer: "yes",
    });
    expect(prepare(ALWAYS, "off").prompt).toBe("A:<think></think>");
  });

  it("refuses tools that it would drop, or whose calls would go unread", () => {
    const tools = [{ name: "f" }];
    expect(() => prepare("A:", "default", { tools })).toThrow("does not support tools");
    expect(() => prepare("{{ tools }}<function=", "default", { tools })).toThrow(
      "cannot read this model's tool calls",
    );
  });

  it("reports its own objection", () => {
    expect(() => prepare("{{ raise_exception('No users') }}", "default")).toThrow(
      "chat template failed: No users",
    );
  });
});
