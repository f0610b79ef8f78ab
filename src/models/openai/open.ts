import { z } from "zod";
import { HttpError } from "../http/faults.js";
import { isPeer, refusePeer } from "../llama-swap/entries.js";
import { type Model, orFault, orNull, type ServerIdentity } from "../model.js";
import { type Connection, type Server, versionSchema } from "../server.js";
import { pickModel } from "../unknown-model.js";
import { DIALECTS, type Dialect, MLX_LM, PLAIN } from "./dialect.js";
import { type ListedModel, listModels } from "./list.js";
import { openAiModel } from "./model.js";

/** vLLM, mlx_lm, a load balancer, or any other server with the OpenAI routes. */
export async function findOpenAi(connection: Connection): Promise<Server> {
  const { client, control } = connection;
  const entries = await listModels(client, { signal: control.signal });
  const own = entries.filter((entry) => !isPeer(entry));
  return {
    identity: (await recognise(connection, own[0])).server,
    list: async () => own.map(({ id, meta }) => ({ name: id, bytes: meta?.size ?? null })),
    open: async (name) => {
      if (name !== undefined) refusePeer(name, entries);
      const entry = pickModel(client.host, name, own, ({ id }) => [id, id.replace(/:latest$/, "")]);
      const model = await openListed(connection, entry);
      model.identity.name = name ?? entry.id;
      return model;
    },
  };
}

export async function openListed(connection: Connection, entry: ListedModel): Promise<Model> {
  const { server, dialect } = await recognise(connection, entry);
  return openAiModel(connection.client, server, entry, dialect);
}

/** A gateway's models can be on servers of different kinds, so the kind is found for each entry. */
async function recognise(
  connection: Connection,
  entry: ListedModel | undefined,
): Promise<{ server: ServerIdentity; dialect: Dialect }> {
  const { backend } = connection.choices;
  const { host } = connection.client;
  const owner = backend === "vllm" ? backend : entry?.owned_by;
  if (backend === "mlx-lm" || (entry && !owner && (await hasPlainNotFound(connection))))
    return { server: { kind: backend ?? "mlx-lm", version: null, host }, dialect: MLX_LM };
  const isVllm = owner === "vllm";
  return {
    server: {
      kind: backend ?? (isVllm ? "vllm" : "openai-compatible"),
      version: isVllm ? await vllmVersion(connection) : null,
      host,
    },
    dialect: DIALECTS.get(owner ?? "") ?? PLAIN,
  };
}

/** mlx_lm does not name itself. Other servers give their models an owner, or their errors as JSON. */
async function hasPlainNotFound({ client, control }: Connection): Promise<boolean> {
  const reply = await orFault(client.json("/version", z.unknown(), { signal: control.signal }));
  return reply instanceof HttpError && reply.status === 404 && reply.plainText?.toLowerCase() === "not found";
}

async function vllmVersion({ client, control }: Connection): Promise<string | null> {
  // A proxy often forwards /v1 alone.
  const reply = await orNull(client.json("/version", versionSchema, { signal: control.signal }));
  return reply?.version ?? null;
}
