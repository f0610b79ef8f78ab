import { z } from "zod";
import type { Control } from "../../support/progress.js";
import type { Call, HttpClient } from "../http/client.js";
import { hasImages, type Model, type Request, type ServerIdentity, unsupported } from "../model.js";
import { PLAIN } from "../openai/dialect.js";
import { openAiModel } from "../openai/model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import type { Connection, Server } from "../server.js";
import { DEFAULT_SETTINGS, type Settings } from "../settings.js";
import { switchedModel } from "../switching/model.js";
import { pickModel } from "../unknown-model.js";

const configSchema = z.object({ context_length: z.number().optional() }).optional();

const entrySchema = z.object({
  key: z.string(),
  type: z.string().optional(),
  size_bytes: z.number().nullish(),
  quantization: z.object({ name: z.string().nullish() }).nullish(),
  capabilities: z.object({ vision: z.boolean().optional() }).nullish(),
  loaded_instances: z.array(z.object({ id: z.string(), config: configSchema })).default([]),
});

const listSchema = z.object({ models: z.array(entrySchema) });
const loadedSchema = z.object({ instance_id: z.string(), load_config: configSchema });

type Entry = z.infer<typeof entrySchema>;
type Instance = Entry["loaded_instances"][number];

/** LM Studio from 0.4.0. An older one has only the OpenAI routes. */
export async function findLmStudio(connection: Connection): Promise<Server | null> {
  const reply = await connection.probe("/api/v1/models", listSchema);
  if (!reply) return null;
  const { client } = connection;
  const identity = { kind: "lm-studio", version: null, host: client.host } as const;
  const entries = reply.models.filter(({ type }) => type !== "embedding");
  return {
    identity,
    list: async () => entries.map(({ key, size_bytes }) => ({ name: key, bytes: size_bytes ?? null })),
    open: async (name) => {
      const entry = pickModel(client.host, name, entries, ({ key, loaded_instances }) => [
        key,
        ...loaded_instances.map(({ id }) => id),
      ]);
      return openOnLmStudio(client, identity, name ?? entry.key, entry);
    },
  };
}

function openOnLmStudio(client: HttpClient, server: ServerIdentity, name: string, entry: Entry): Model {
  const { key } = entry;
  const identityOf = ({ quantization }: Entry): Model["identity"] => ({
    name,
    served: key,
    digest: null,
    quantization: quantization?.name ?? null,
    template_hash: null,
  });
  const entryNow = async (call: Call): Promise<Entry> =>
    (await client.json("/api/v1/models", listSchema, call)).models.find((each) => each.key === key) ?? {
      ...entry,
      loaded_instances: [],
    };

  async function unload(signal?: AbortSignal): Promise<void> {
    for (const { id } of (await entryNow({ signal })).loaded_instances)
      await client.json("/api/v1/models/unload", z.unknown(), { body: { instance_id: id }, signal });
  }

  async function start({ context }: Settings, signal: AbortSignal | undefined): Promise<Instance> {
    // Loading beside an instance with another context would hold the weights twice.
    await unload(signal);
    const body = { model: key, context_length: context, echo_load_config: true };
    const loaded = await client.json("/api/v1/models/load", loadedSchema, { body, signal });
    return { id: loaded.instance_id, config: loaded.load_config };
  }

  function refuse(request: Request): void {
    if (!hasImages(request) || entry.capabilities?.vision !== false) return;
    throw unsupported("images", `LM Studio lists ${key} without vision.`, "Use a model that reads images.");
  }

  let inUse: { instance: string; asked: number } | undefined;

  async function load(settings: Settings, { signal }: Control): Promise<Model> {
    const now = await entryNow({ signal });
    // LM Studio may grant less than it was asked for, so its instance is kept for the same request.
    const isOurs = ({ id }: Instance): boolean => id === inUse?.instance && settings.context === inUse.asked;
    const fitting = now.loaded_instances.filter((each) => isOurs(each) || hasContext(each, settings));
    const { id, config } =
      fitting.find((each) => each.id === name) ?? fitting[0] ?? (await start(settings, signal));
    inUse = { instance: id, asked: settings.context };
    return {
      ...openAiModel(client, server, { id, max_model_len: config?.context_length }, { ...PLAIN, refuse }),
      identity: identityOf(now),
      isReplaced: async () => (await entryNow(IDENTITY_CALL)).quantization?.name !== now.quantization?.name,
    };
  }

  return switchedModel(server, identityOf(entry), {
    coldCache: "none",
    load,
    isLoaded: async (call) => (await entryNow(call)).loaded_instances.length > 0,
    unload,
    close: () => client.close(),
  });
}

/** The default size is no reason to shrink a context that the user chose in LM Studio. */
function hasContext({ config }: Instance, { context }: Settings): boolean {
  const size = config?.context_length ?? 0;
  return size === context || (context === DEFAULT_SETTINGS.context && size > context);
}
