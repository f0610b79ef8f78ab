import { Template } from "@huggingface/jinja";
import { messageOf } from "../../support/errors.js";
import type { Message } from "../message.js";
import { ModelError, type Request } from "../model.js";
import { templateMessages } from "./messages.js";
import { pinnedDate } from "./pinned-date.js";
import type { Dialect } from "./protocol.js";
import type { WeightsFacts } from "./weights-file.js";

/** Each is recognised by a `sign` in the template. Those that think unasked are `always`. */
const THOUGHTS = [
  { sign: "<think>", open: "<think>", close: "</think>" },
  { sign: "<|channel>", open: "<|channel>thought", close: "<channel|>" },
  {
    sign: "<|channel|>analysis",
    open: "<|channel|>analysis<|message|>",
    close: "<|end|><|start|>assistant<|channel|>final<|message|>",
    always: true,
  },
];

const CALLS = [
  { sign: /<tool_call>(\\n|\s)*\{\\?"name/, open: "<tool_call>", close: "</tool_call>" },
  { sign: /"name": function name, "parameters"/, open: '{"name":', restore: '{"name":' },
];

/** Renders the model's own template as transformers would: no system prompt of ours is added, and its date is pinned. */
export class ChatTemplate {
  readonly #facts: WeightsFacts;
  readonly #source: string;
  readonly #thought: (typeof THOUGHTS)[number] | undefined;
  #compiled: Template | undefined;

  constructor(facts: WeightsFacts) {
    this.#facts = facts;
    this.#source = facts.template ?? "";
    this.#thought = THOUGHTS.find(({ sign }) => this.#source.includes(sign));
  }

  get canThink(): boolean {
    if (this.#source.includes("enable_thinking") || this.#thought?.always) return true;
    return this.#opensThought(this.render([{ role: "user", content: "Hello" }]));
  }

  /** A model without a template gets the bare messages. */
  render(messages: readonly Message[], variables: Record<string, unknown> = {}): string {
    if (!this.#source) return messages.map(({ content }) => content).join("\n\n");
    try {
      this.#compiled ??= new Template(this.#source.replaceAll(/\bstrftime_now\b/g, "pinned_date"));
      const { bos: bos_token, eos: eos_token } = this.#facts;
      return this.#compiled.render({
        messages: templateMessages(messages),
        bos_token,
        eos_token,
        add_generation_prompt: true,
        pinned_date: pinnedDate,
        ...variables,
      });
    } catch (error) {
      throw new ModelError(
        "rejected",
        `The model's chat template failed: ${messageOf(error)}`,
        "Change the messages to suit it, or serve the model with llama-server.",
      );
    }
  }

  prepare({ input, settings, tools, format }: Request): { prompt: string; dialect: Dialect } {
    if (typeof input === "string") return { prompt: input, dialect: {} };
    // A grammar holds from the first token, which leaves no room to think.
    const think = format ? "off" : settings.think;
    const call = tools?.length ? this.#callSyntax() : undefined;
    let prompt = this.render(input, {
      ...(call && { tools: tools?.map((tool) => ({ type: "function", function: tool })) }),
      ...(think !== "default" && { enable_thinking: think === "on" }),
    });
    const thought = this.#thought;
    if (!thought) return { prompt, dialect: { call } };
    if (think === "off" && thought.always) prompt += thought.open;
    if (think === "off" && this.#opensThought(prompt)) prompt += thought.close;
    return { prompt, dialect: { call, thought: { ...thought, openedByPrompt: this.#opensThought(prompt) } } };
  }

  #opensThought(prompt: string): boolean {
    return this.#thought !== undefined && prompt.trimEnd().endsWith(this.#thought.open);
  }

  /** A call that went unrecognised would be graded as the model's failure, so it is refused instead. */
  #callSyntax(): Dialect["call"] {
    const call = CALLS.find(({ sign }) => sign.test(this.#source));
    if (call) return call;
    throw this.#source.includes("tools")
      ? new ModelError(
          "rejected",
          "The embedded engine cannot read this model's tool calls.",
          "Serve the model with llama-server or Ollama.",
        )
      : new ModelError(
          "rejected",
          "The model's chat template does not support tools.",
          "Use a model that was trained to call tools.",
        );
  }
}
