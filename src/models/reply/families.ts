/** How one family of models marks the parts of a reply. Every reply is read against every row. */
export interface Family {
  thought?: Thought;
  /** Tags that the template has the model put around the answer that follows a thought. */
  answerTags?: [open: string, close: string];
  /** Tokens that end or begin a turn, which a server should never pass on. */
  turnTokens?: string[];
  /** A tool call as the model writes it. The first group is the tool's name. */
  call?: RegExp;
  /** For families whose calls are JSON, which swapgate can read where no server does. */
  jsonCall?: JsonCall;
}

export interface Thought {
  open: string;
  close: string;
  /** Patterns that take the place of the markers, where these have several forms. */
  forms?: { open: RegExp; close: RegExp };
  /** What shows in a chat template that the model is of this family; by default `open`. */
  sign?: string;
  /** The model thinks even when its template opens no thought. */
  always?: boolean;
  /** An everyday tag, which belongs to the answer wherever the prompt asks for it. */
  everyday?: boolean;
}

export interface JsonCall {
  /** What shows in a chat template that the model is of this family. */
  sign: RegExp;
  /** The tokens around a call. */
  markers: string[];
  /** The first group is the call's JSON. */
  pattern: RegExp;
}

const FAMILIES: Record<string, Family> = {
  "Qwen, SmolLM, Hermes": {
    thought: { open: "<think>", close: "</think>" },
    turnTokens: ["<|im_end|>", "<|im_start|>", "<|endoftext|>"],
    call: /<tool_call>\s*[[{][^<]{0,500}?["']name["']\s*:\s*["']([\w.-]+)/,
    jsonCall: {
      sign: /<tool_call>(\\n|\s)*\{\\?"name/,
      markers: ["<tool_call>", "</tool_call>"],
      pattern: /<tool_call>([\s\S]*?)(?:<\/tool_call>|$)/g,
    },
  },
  "Qwen Coder": { call: /<function=([\w.-]+)>/ },
  Llama: {
    turnTokens: ["<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|start_header_id|>", "<|eot|>"],
    call: /<\|python_(?:tag|start)\|>\s*\[?([\w-]+)(?:\.call)?\(/,
    jsonCall: {
      sign: /"name": function name, "parameters"/,
      markers: [],
      pattern: /(\{"name":\s*"[^"]*",\s*"(?:parameters|arguments)"[\s\S]*)/g,
    },
  },
  Mistral: {
    thought: { open: "[THINK]", close: "[/THINK]" },
    turnTokens: ["</s>", "[INST]"],
    call: /\[TOOL_CALLS\]\s*(?:\[\s*\{\s*"name"\s*:\s*")?([\w.-]+)(?=["[{])/,
  },
  Gemma: {
    thought: { open: "<|channel>thought", close: "<channel|>", sign: "<|channel>" },
    turnTokens: ["<end_of_turn>", "<start_of_turn>", "<turn|>", "<|turn>", "<eos>"],
    call: /(?:(?:<\|tool_call>|<start_function_call>|^)call:|```tool_code\s+(?:print\()?(?:\w+\.)?)([\w.-]+)[{(]/,
  },
  "gpt-oss": {
    thought: {
      open: "<|channel|>analysis<|message|>",
      close: "<|end|><|start|>assistant<|channel|>final<|message|>",
      forms: {
        open: /(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>/,
        close:
          /(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final ?(?:<\|constrain\|>\w+)?<\|message\|>|<\|end\|><\|start\|>assistant(?=(?:<\|channel\|>\w+)? to=)/,
      },
      sign: "<|channel|>analysis",
      always: true,
    },
    turnTokens: ["<|return|>", "<|end|>", "<|start|>"],
    call: /\bto=functions\.([\w.-]+)/,
  },
  "gpt-oss, with its special tokens dropped": {
    thought: {
      open: "analysis",
      close: "assistantfinal",
      // "analysis" is also a word, so it opens a thought only when a sentence is glued to it.
      forms: {
        open: /analysis(?=[A-Z][a-z]*(?:[?!']| [a-z])|[\s\S]*assistant(?:final|commentary))/,
        close: /assistantfinal|assistant(?=commentary to=)/,
      },
      sign: "assistantfinal",
    },
  },
  DeepSeek: {
    turnTokens: ["<｜end▁of▁sentence｜>", "<｜User｜>", "<|EOT|>"],
    call: /<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?([\w.-]+)/,
  },
  Phi: { turnTokens: ["<|end|>", "<|user|>", "<|assistant|>"] },
  Granite: {
    answerTags: ["<response>", "</response>"],
    turnTokens: ["<|end_of_text|>", "<|start_of_role|>"],
  },
  GLM: {
    turnTokens: ["<|user|>", "<|observation|>"],
    call: /<tool_call>\s*([\w.-]+)\s*(?:<arg_key>|<\/tool_call>)/,
  },
  Kimi: {
    thought: { open: "◁think▷", close: "◁/think▷" },
    call: /<\|tool_call_begin\|>\s*(?:functions\.)?([\w.-]+)/,
  },
  Command: {
    thought: { open: "<|START_THINKING|>", close: "<|END_THINKING|>" },
    turnTokens: ["<|END_OF_TURN_TOKEN|>", "<|START_OF_TURN_TOKEN|>"],
    answerTags: ["<|START_RESPONSE|>", "<|END_RESPONSE|>"],
  },
  MiniMax: { call: /<(?:｜DSML｜)?invoke name="([\w.-]+)"/ },
  LFM: { call: /<\|tool_call_start\|>\s*\[?([\w.-]+)\(/ },
  Seed: { thought: { open: "<seed:think>", close: "</seed:think>" }, turnTokens: ["<seed:eos>"] },
  EXAONE: {
    thought: { open: "<thought>", close: "</thought>", everyday: true },
    turnTokens: ["[|endofturn|]"],
  },
  OpenThinker: { thought: { open: "<|begin_of_thought|>", close: "<|end_of_thought|>" } },
};

const ROWS = Object.values(FAMILIES);

export const THOUGHTS = ROWS.flatMap(({ thought }) => thought ?? []);
export const ANSWER_TAGS = ROWS.flatMap(({ answerTags }) => (answerTags ? [answerTags] : []));
export const TURN_TOKENS = [...new Set(ROWS.flatMap(({ turnTokens }) => turnTokens ?? []))];
export const CALLS = ROWS.flatMap(({ call }) => call ?? []);
export const JSON_CALLS = ROWS.flatMap(({ jsonCall }) => jsonCall ?? []);
