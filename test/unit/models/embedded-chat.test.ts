import { describe, expect, it } from "vitest";
import { ChatTemplate } from "../../../src/models/embedded/chat-template.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";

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
    expect([prepare(ALWAYS, "on").openedWith, prepare(SWITCHED, "on").openedWith]).toEqual(["<think>", ""]);
    expect(prepare(ALWAYS, "off").prompt).toBe("A:<think></think>");
  });

  it("refuses tools that it would drop, or whose calls would go unread", () => {
    const tools = [{ name: "f" }];
    expect(() => prepare("A:", "default", { tools })).toThrow("does not support tools");
    expect(() => prepare("{{ tools }}<function=", "default", { tools })).toThrow(
      "cannot read this model's tool calls",
    );
  });

  // The expected texts are Python's.
  it.each([
    [
      "{{ value | string }}",
      { a: [true, 1.5], b: "it's", c: null },
      `{'a': [True, 1.5], 'b': "it's", 'c': None}`,
    ],
    ["{{ value }}", { a: ["\"'\n\\"] }, String.raw`{'a': ['"\'\n\\']}`],
    ["{{ '>' ~ value ~ false ~ none ~ missing }}", [{ a: "b" }], ">[{'a': 'b'}]FalseNone"],
    ["{{ value }} {{ value | string }} {{ value ~ 1 }}", "it's", "it's it's it's1"],
    ["{{ value | tojson }}", { a: [true, null] }, '{"a": [true, null]}'],
    ["{% for n in range(value, -1, -1) %}{{ n }}{% endfor %}{{ range(0) | length }}", 2, "2100"],
  ])("writes %s as transformers does", (template, value, text) => {
    expect(open(template).render([], { value })).toBe(text);
  });

  it("writes the same date on any day", () => {
    expect(open("{{ strftime_now('%d %B %Y') }}").render([])).toBe("26 July 2024");
  });

  it("reports its own objection", () => {
    expect(() => prepare("{{ raise_exception('No users') }}", "default")).toThrow(
      "chat template failed: No users",
    );
  });
});
