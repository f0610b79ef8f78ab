import { messageOf } from "../../support/errors.js";
import { type JsonObject, withRoundedNumbers } from "../../support/json.js";
import type { Message } from "../message.js";
import { functionTools, hasImages, ModelError, promptOf, type Request, unsupported } from "../model.js";
import { JSON_CALLS, type JsonCall, THOUGHTS, type Thought } from "../reply/families.js";
import { templateOptions } from "../settings.js";
import type { GenerateTask } from "./protocol.js";
import { compileChatTemplate } from "./render-template.js";
import type { WeightsFacts } from "./weights-file.js";

type Prepared = Omit<GenerateTask, "settings" | "format" | "cold">;

/** Renders the model's own template as transformers would: no system prompt of ours is added, and its date is pinned. */
export class ChatTemplate {
  readonly #facts: WeightsFacts;
  readonly #source: string;
  readonly #thought: Thought | undefined;
  #compiled: ((variables: JsonObject) => string) | undefined;

  constructor(facts: WeightsFacts) {
    this.#facts = facts;
    this.#source = facts.template ?? "";
    this.#thought = THOUGHTS.find(({ open, sign = open }) => this.#source.includes(sign));
  }

  get canThink(): boolean {
    if (/enable_thinking|\bif (not )?thinking\b/.test(this.#source) || this.#thought?.always) return true;
    return this.#opensThought(this.render([{ role: "user", content: "Hello" }]));
  }

  /** A model without a template gets the bare messages. */
  render(messages: readonly Message[], variables: Record<string, unknown> = {}): string {
    if (!this.#source) return messages.map(({ content }) => content).join("\n\n");
    try {
      this.#compiled ??= compileChatTemplate(this.#source);
      const { bos: bos_token, eos: eos_token } = this.#facts;
      return this.#compiled({
        messages: withRoundedNumbers(templateMessages(messages)),
        bos_token,
        eos_token,
        add_generation_prompt: true,
        ...withRoundedNumbers(variables),
      });
    } catch (error) {
      throw new ModelError(
        "rejected",
        `The model's chat template failed: ${messageOf(error)}`,
        "Change the messages to suit it, or serve the model with llama-server.",
      );
    }
  }

  prepare({ input, settings, tools, format }: Request): Prepared {
    const plain = { asked: promptOf({ input }), openedWith: "", markers: [], calls: undefined };
    if (typeof input === "string") return { ...plain, prompt: input };
    if (hasImages({ input })) {
      throw new ModelError(
        "rejected",
        "The embedded engine cannot take images.",
        "Serve the model with Ollama, or with llama-server and --mmproj.",
      );
    }
    // A grammar constrains the first token already, so the model cannot think first.
    const think = format ? "off" : settings.think;
    const calls = tools?.length ? this.#callSyntax() : undefined;
    let prompt = this.render(input, {
      ...(calls && { tools: functionTools(tools) }),
      ...templateOptions({ ...settings, think }),
    });
    const { open = "", close = "", always } = this.#thought ?? {};
    if (think === "off" && always) prompt += open;
    if (think === "off" && this.#opensThought(prompt)) prompt += close;
    const markers = [open, close, ...(calls?.markers ?? [])];
    return { ...plain, prompt, calls, markers, openedWith: this.#opensThought(prompt) ? open : "" };
  }

  #opensThought(prompt: string): boolean {
    return this.#thought !== undefined && prompt.trimEnd().endsWith(this.#thought.open);
  }

  /** A call that went unrecognised would be graded as the model's failure, so it is refused instead. */
  #callSyntax(): JsonCall {
    const call = JSON_CALLS.find(({ sign }) => sign.test(this.#source));
    if (call) return call;
    throw this.#source.includes("tools")
      ? new ModelError(
          "rejected",
          "The embedded engine cannot read this model's tool calls.",
          "Serve the model with llama-server or Ollama.",
        )
      : unsupported(
          "tools",
          "The model's chat template does not support tools.",
          "Use a model that was trained to call tools.",
        );
  }
}

/** Messages as transformers hands them to a chat template, which tests for a key's presence. */
function templateMessages(messages: readonly Message[]): JsonObject[] {
  return messages.map(({ role, content, tool_calls, tool_call_id }) => ({
    role,
    content,
    ...(tool_calls && {
      tool_calls: tool_calls.map(({ id, ...call }) => ({ id, type: "function", function: call })),
    }),
    ...(tool_call_id !== undefined && { tool_call_id }),
  }));
}
