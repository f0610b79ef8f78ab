import { z } from "zod";
import { sha256 } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { watchWeights } from "../embedded/weights-file.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Model, ModelError, type Request } from "../model.js";
import { streamOpenAi } from "../openai/stream.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { llamaServerScoring } from "./likelihood.js";
import { identifyWeights } from "./weights.js";

export const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.number().positive() }),
  model_path: z.string(),
  chat_template: z.string().default(""),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
  build_info: z.string().optional(),
});

export type Props = z.infer<typeof propsSchema>;

/** llama-server with one model. It ignores the name in a request, so `served` comes from its weights file. */
export async function openLlamaServer(
  client: HttpClient,
  name: string | undefined,
  props: Props,
  control: Control,
): Promise<Model> {
  const served = props.model_path.replace(/^.*[/\\]/, "");
  const template = props.chat_template;
  const weights = await identifyWeights(client, props.model_path, control);
  const hasFileChanged = weights.digest === null ? undefined : await watchWeights(props.model_path);

  function stream(request: Request): AsyncIterable<Chunk> {
    // The server would drop the tools without a word, and the model would be blamed for not calling them.
    if (request.tools && props.chat_template_caps?.supports_tools === false) {
      throw new ModelError(
        "rejected",
        `The chat template of ${served} has no place for tools.`,
        "Start llama-server with a template that has (--chat-template-file), or leave this case out.",
      );
    }
    return streamOpenAi(client, request, { model: name ?? served, cache_prompt: !request.cold });
  }

  async function isReplaced(): Promise<boolean> {
    const now = await client.json("/props", propsSchema, IDENTITY_CALL);
    if (now.model_path !== props.model_path || now.chat_template !== template) return true;
    return (await hasFileChanged?.()) ?? false;
  }

  return {
    identity: {
      name: name ?? served,
      served,
      ...weights,
      template_hash: template ? sha256(template) : null,
      dated_template: template.includes("strftime_now"),
    },
    server: { kind: "llama-server", version: props.build_info ?? null, host: client.host },
    weightsPath: props.model_path,
    coldCache: "switch",
    load: async () => ({
      context: props.default_generation_settings.n_ctx,
      canThink: null,
      hasChatTemplate: template !== "",
    }),
    stream,
    ...llamaServerScoring(client, name ?? served, props.default_generation_settings.n_ctx),
    placement: async () => ({ gpuShare: null, reportedMb: null, pid: null }),
    unload: async () => false,
    isReplaced,
    close: async () => client.close(),
  };
}
