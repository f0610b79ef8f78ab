import { isAbsolute } from "node:path";
import { z } from "zod";
import { localSocket } from "../../machine/local-host.js";
import { sha256 } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { watchWeights } from "../embedded/weights-file.js";
import type { HttpClient } from "../http/client.js";
import {
  type Chunk,
  hasImages,
  type Model,
  type Request,
  type ServerIdentity,
  unsupported,
} from "../model.js";
import { streamOpenAi } from "../openai/stream.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import type { Connection, Server } from "../server.js";
import { llamaServerScoring } from "./likelihood.js";
import { findWeights, identifyLoaded } from "./weights.js";

export const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.number().positive() }),
  model_path: z.string(),
  chat_template: z.string().default(""),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
  modalities: z.object({ vision: z.boolean().optional() }).optional(),
  build_info: z.string().optional(),
});

type Props = z.infer<typeof propsSchema>;

interface Serving {
  name: string | undefined;
  props: Props;
  /** Its process, where another server stands in front of it. */
  pid: number | null;
}

/** A router has no context of its own, so its `/props` fails this schema. */
export async function findLlamaServer(connection: Connection): Promise<Server | null> {
  const props = await connection.probe("/props", propsSchema);
  if (!props) return null;
  const { client, control } = connection;
  return {
    identity: serverOf(client, props),
    list: async () => [
      { name: fileNameOf(props), bytes: (await findWeights(client.host, props.model_path))?.bytes ?? null },
    ],
    open: (name) => openLlamaServer(client, { name, props, pid: null }, control),
  };
}

/** llama-server with one model. It ignores the name in a request, so `served` comes from its weights file. */
export async function openLlamaServer(
  client: HttpClient,
  { name, props, pid }: Serving,
  control: Control,
): Promise<Model> {
  const served = fileNameOf(props);
  const template = props.chat_template;
  const file = await findWeights(client.host, props.model_path, pid);
  const weights = await identifyLoaded(client, name ?? served, file, control);
  const hasFileChanged = file && weights.digest !== null ? await watchWeights(file.path) : undefined;
  if (!file && !isAbsolute(props.model_path) && (await localSocket(client.host))) {
    const text = `The weights at ${props.model_path} cannot be found from here, so nothing is cached or reused. Give llama-server their full path.`;
    control.onProgress?.({ type: "warning", text });
  }

  function stream(request: Request): AsyncIterable<Chunk> {
    refuseUnsupported(request, props);
    const fields = { model: name ?? served, cache_prompt: !request.cold, dry_multiplier: 0 };
    return streamOpenAi(client, request, fields);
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
    server: serverOf(client, props),
    weightsPath: props.model_path,
    coldCache: "switch",
    load: async () => ({
      context: props.default_generation_settings.n_ctx,
      canThink: null,
      hasChatTemplate: template !== "",
    }),
    stream,
    ...llamaServerScoring(client, name ?? served, props.default_generation_settings.n_ctx),
    placement: async () => ({ gpuShare: null, reportedMb: null, pid }),
    unload: async () => false,
    isReplaced,
    close: async () => client.close(),
  };
}

/** The server would drop tools without a word, and the model would be blamed for not calling them. */
function refuseUnsupported(request: Request, props: Props): void {
  const hasToolTurn = typeof request.input !== "string" && request.input.some(({ role }) => role === "tool");
  if ((request.tools || hasToolTurn) && props.chat_template_caps?.supports_tools === false) {
    throw unsupported(
      "tools",
      `The chat template of ${fileNameOf(props)} has no place for tools.`,
      "Start llama-server with a template that has (--chat-template-file), or leave this case out.",
    );
  }
  if (hasImages(request) && props.modalities?.vision === false) {
    throw unsupported(
      "images",
      `llama-server serves ${fileNameOf(props)} without an image projector.`,
      "Start it with the model's --mmproj file, or use a model that reads images.",
    );
  }
}

function serverOf({ host }: HttpClient, props: Props): ServerIdentity {
  return { kind: "llama-server", version: props.build_info ?? null, host };
}

function fileNameOf({ model_path }: Props): string {
  return model_path.replace(/^.*[/\\]/, "");
}
