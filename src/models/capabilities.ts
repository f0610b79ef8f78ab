import type { ServerIdentity } from "./model.js";

/** What code above `models/` may ask of a backend, in place of asking which one it is. */
export interface Capabilities {
  /** It serves whichever of its models a request names. */
  canSwitch: boolean;
  /** It drops a model on request, and confirms that it is gone. */
  canUnload: boolean;
  /** It answers to any name with the one model that it holds. */
  ignoresName: boolean;
  /** It fetches a model that it lacks, on request. */
  canPull: boolean;
  /** It loads a model with the context size that it is asked for. */
  setsContext: boolean;
  /** It refuses a prompt that is too long only if the request has this, and otherwise cuts it. */
  refusesOnlyWith?: string;
  /** What to tell a user who has to change the server's set-up. */
  howTo: {
    raiseContext: string;
    addTemplate: string;
    /** Completes "To serve 4 at once, ...". */
    addSlots(slots: number): string;
  };
}

const OPENAI: Capabilities = {
  canSwitch: false,
  canUnload: false,
  ignoresName: false,
  canPull: false,
  setsContext: false,
  howTo: {
    raiseContext: "Raise it on the server (vLLM: --max-model-len).",
    addTemplate: "Give the server a chat template (vLLM: --chat-template).",
    addSlots: (slots) =>
      `allow ${slots} sequences on the server (vLLM: --max-num-seqs), or add servers to the pool`,
  },
};
const SWITCHING = { ...OPENAI, canSwitch: true, canUnload: true };
const WITH_CONTEXT_FLAG = "Raise it with --context.";
const NO_MORE_CONTEXT = "That is the most that this model takes: shorten the prompt, or use another model.";

const LLAMA_SERVER: Capabilities["howTo"] = {
  raiseContext: "Restart llama-server with a larger -c.",
  addTemplate: "Start llama-server with --chat-template-file, or use the model's instruct variant.",
  addSlots: (slots) => `start llama-server with -np ${slots}, and a -c that is ${slots} contexts large`,
};

const CAPABILITIES = {
  ollama: {
    ...SWITCHING,
    canPull: true,
    refusesOnlyWith: "truncate: false",
    setsContext: true,
    howTo: {
      raiseContext: WITH_CONTEXT_FLAG,
      addTemplate: "Create the model again with a TEMPLATE in its Modelfile, or use its instruct variant.",
      addSlots: (slots) =>
        `set OLLAMA_NUM_PARALLEL=${slots} and restart Ollama (some architectures always get one slot)`,
    },
  },
  embedded: {
    ...SWITCHING,
    setsContext: true,
    howTo: {
      raiseContext: WITH_CONTEXT_FLAG,
      addTemplate: "Use the model's instruct variant.",
      addSlots: () => "serve the model with Ollama or llama-server, since the embedded engine has one slot",
    },
  },
  "llama-server": { ...OPENAI, ignoresName: true, howTo: LLAMA_SERVER },
  "llama-server-router": { ...SWITCHING, howTo: LLAMA_SERVER },
  "llama-swap": {
    ...SWITCHING,
    howTo: {
      raiseContext: "Raise it in the model's cmd in llama-swap's configuration (llama-server: -c).",
      addTemplate: "Add --chat-template-file to the model's cmd, or use its instruct variant.",
      addSlots: (slots) =>
        `give the model's cmd ${slots} slots (llama-server: -np), and keep its concurrencyLimit at ${slots} or more`,
    },
  },
  "lm-studio": {
    ...SWITCHING,
    setsContext: true,
    howTo: {
      raiseContext: WITH_CONTEXT_FLAG,
      addTemplate: "Set the model's prompt template in LM Studio, or use its instruct variant.",
      addSlots: (slots) => `allow the model ${slots} concurrent predictions in LM Studio`,
    },
  },
  vllm: {
    ...OPENAI,
    howTo: {
      raiseContext: "Restart vLLM with a larger --max-model-len.",
      addTemplate: "Start vLLM with --chat-template, or use the model's instruct variant.",
      addSlots: (slots) => `start vLLM with --max-num-seqs ${slots}, or add servers to the pool`,
    },
  },
  "mlx-lm": {
    ...OPENAI,
    howTo: {
      raiseContext: "Use a model with a longer context.",
      addTemplate: "Start mlx_lm.server with --chat-template, or use the model's instruct variant.",
      addSlots: (slots) =>
        `start mlx_lm.server with --decode-concurrency ${slots}, and keep the temperature at 0, since it never batches a seeded request`,
    },
  },
  "openai-compatible": OPENAI,
} satisfies Record<string, Capabilities>;

/** Takes an open model or a record's header, since two stored runs are judged by the same facts. */
export function capabilitiesOf({ server }: { server: Pick<ServerIdentity, "kind"> }): Capabilities {
  return CAPABILITIES[server.kind];
}

/** What to do about a prompt that does not fit. A model that got less context than was asked for has no more. */
export function roomRemedy(model: { server: ServerIdentity }, inForce: number | null, asked: number): string {
  const { setsContext, howTo } = capabilitiesOf(model);
  return setsContext && inForce !== null && inForce < asked ? NO_MORE_CONTEXT : howTo.raiseContext;
}
