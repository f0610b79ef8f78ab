import { z } from "zod";
import { processBehind } from "../../machine/memory/serving.js";
import { InputError, SetupError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import type { Call, HttpClient } from "../http/client.js";
import { openLlamaServer, propsSchema } from "../llama-server/open.js";
import { type Model, orFault, type ServerIdentity, UNKNOWN_WEIGHTS } from "../model.js";
import { type ListedModel, listModels, modelListSchema } from "../openai/list.js";
import { openListed } from "../openai/open.js";
import { Connection, type Server, versionSchema } from "../server.js";
import { hashOfArguments } from "../switching/arguments.js";
import { switchedModel } from "../switching/model.js";
import { RoutedClient } from "../switching/routed-client.js";
import { pickModel } from "../unknown-model.js";
import { isIndirect, isPeer, refusePeer } from "./entries.js";

const runningSchema = z.object({
  running: z.array(
    z.object({
      model: z.string(),
      state: z.string(),
      /** May hold secrets. */
      cmd: z.string().default(""),
      proxy: z.string().default(""),
    }),
  ),
});

const profilesSchema = z.object({
  active: z.string().nullable(),
  profiles: z.array(z.object({ id: z.string(), pins: z.record(z.string(), z.unknown()).nullish() })),
});

type Running = z.infer<typeof runningSchema>["running"][number];

/** A proxy that starts a server for each model. One that hides all but /v1 is left to the OpenAI adapter. */
export async function findLlamaSwap(connection: Connection): Promise<Server | null> {
  if (!(await connection.probe("/running", runningSchema))) return null;
  const entries = (await connection.probe("/v1/models", modelListSchema))?.data;
  if (!entries?.every(({ owned_by }) => owned_by === "llama-swap")) return null;
  const { host } = connection.client;
  const about = await connection.probe("/api/version", versionSchema);
  const identity = { kind: "llama-swap", version: about?.version ?? null, host } as const;
  const own = entries.filter((entry) => !isPeer(entry) && !isIndirect(entry));
  return {
    identity,
    list: async () =>
      own.filter((entry) => idOf(entry) === entry.id).map(({ id }) => ({ name: id, bytes: null })),
    open: async (name) => {
      if (name !== undefined) refusePeer(name, entries);
      const entry = pickModel(host, name, own, ({ id, meta }) => [id, ...(meta?.llamaswap?.aliases ?? [])]);
      await refusePinned(connection, idOf(entry));
      return openOnSwap(connection, identity, name ?? entry.id, idOf(entry));
    },
  };
}

async function openOnSwap(
  { client, choices, control }: Connection,
  server: ServerIdentity,
  name: string,
  id: string,
): Promise<Model> {
  if (name !== id) {
    const text = `"${name}" is an alias of ${id}, which is measured without llama-swap's filters for either name.`;
    control.onProgress?.({ type: "warning", text });
  }
  const escaped = id.split("/").map(encodeURIComponent).join("/");
  // This route avoids the filters that change sampling, and the loading text that is sent as reasoning.
  const upstream = new RoutedClient(choices, (path, call) => [`/upstream/${escaped}${path}`, call]);
  const running = async (call: Call): Promise<Running | undefined> =>
    (await client.json("/running", runningSchema, call)).running.find(({ model }) => model === id);

  async function load({ signal, onProgress }: Control): Promise<Model> {
    // Any request starts the model, and is answered once it is up. Its server need not have this route.
    const failure = await orFault(send(upstream, "/health", { signal }));
    const started = await running({ signal });
    if (started?.state === "ready")
      return openUpstream(new Connection(choices, { signal, onProgress }, upstream), started);
    throw new SetupError(
      `llama-swap could not start ${id}. ${failure ? failure.message : ""}`.trim(),
      "Look at its log, and at the model's cmd.",
    );
  }

  // llama-swap shows a model's command only while it runs.
  const known = (await running(control))?.state === "ready" ? (await load(control)).identity : undefined;
  return switchedModel(
    server,
    { ...UNKNOWN_WEIGHTS, ...known, name, served: id },
    {
      coldCache: "switch",
      load: (_settings, control) => load(control),
      isLoaded: async (call) => (await running(call)) !== undefined,
      unload: () => send(client, `/api/models/unload/${escaped}`, { body: {} }),
      close: () => {
        client.close();
        upstream.close();
      },
    },
  );
}

async function openUpstream(connection: Connection, { model: id, cmd, proxy }: Running): Promise<Model> {
  const { client, control } = connection;
  const props = await connection.probe("/props", propsSchema);
  const pid = await processBehind(client.host, proxy, props?.model_path ?? null);
  const model = props
    ? await openLlamaServer(client, { name: id, props, pid }, control)
    : await openOtherUpstream(connection, id, pid);
  // The context can come from variables that llama-swap does not show, and so can the server's version.
  const unshown = [`${props?.default_generation_settings.n_ctx}`, `${model.server.version}`];
  model.identity.additions_hash = hashOfArguments([...cmd.trim().split(/\s+/), ...unshown]);
  return model;
}

async function openOtherUpstream(connection: Connection, id: string, pid: number | null): Promise<Model> {
  const entries = await listModels(connection.client, { signal: connection.control.signal });
  const entry = entries.find((each) => each.id === id || entries.length === 1) ?? { id };
  const model = await openListed(connection, entry);
  return { ...model, placement: async () => ({ ...(await model.placement()), pid }) };
}

/** An active profile can send even a model's own name elsewhere. */
async function refusePinned(connection: Connection, id: string): Promise<void> {
  const { active, profiles = [] } = (await connection.probe("/api/profiles", profilesSchema)) ?? {};
  const target = profiles.find((profile) => profile.id === active)?.pins?.[id];
  if (target === undefined || target === id) return;
  throw new InputError(
    `llama-swap's active profile "${active}" sends "${id}" elsewhere. No prompt was sent.`,
    "Switch the profile off, or name the model that it leads to.",
  );
}

function idOf({ id, meta }: ListedModel): string {
  return meta?.llamaswap?.modelID ?? id;
}

/** For routes whose reply is not JSON, and says nothing that its status does not. */
async function send(client: HttpClient, path: string, call: Call): Promise<void> {
  for await (const _piece of client.stream(path, call));
}
