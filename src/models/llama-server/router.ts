import { z } from "zod";
import { processBehind } from "../../machine/memory/serving.js";
import { SetupError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import type { Control } from "../../support/progress.js";
import { type Call, DEFAULT_STALL_SECONDS, type HttpClient } from "../http/client.js";
import { type Model, ModelError, orFault, type ServerIdentity } from "../model.js";
import type { Connection, OfferedModel, Server } from "../server.js";
import { hashOfArguments, optionIn } from "../switching/arguments.js";
import { switchedModel } from "../switching/model.js";
import { RoutedClient } from "../switching/routed-client.js";
import { pickModel } from "../unknown-model.js";
import { waitUntil } from "../wait.js";
import { openLlamaServer, propsSchema } from "./open.js";
import { findWeights, identifyFile } from "./weights.js";

/** A llama-server opens its port before it reads any weights, though only after downloading them. */
const LISTENS_WITHIN_MS = 120_000;
const DOWNLOAD_OPTION = /^--[\w-]*(-repo|-url)\b/;
const PORT_SHUT = /Could not establish connection/;

const routerSchema = z.object({ role: z.literal("router"), build_info: z.string().optional() });

const entrySchema = z.object({
  id: z.string(),
  aliases: z.array(z.string()).default([]),
  status: z.object({
    value: z.string(),
    args: z.array(z.string()).default([]),
    exit_code: z.number().optional(),
  }),
});

type Entry = z.infer<typeof entrySchema>;
type Status = Entry["status"];

/** llama-server started without a model. It starts a llama-server of its own for each one. */
export async function findRouter(connection: Connection): Promise<Server | null> {
  const props = await connection.probe("/props", routerSchema);
  if (!props) return null;
  const { client, control } = connection;
  const { host } = client;
  const identity = { kind: "llama-server-router", version: props.build_info ?? null, host } as const;
  const entries = await listEntries(client, { signal: control.signal });
  const offer = async ({ id, status }: Entry): Promise<OfferedModel> => ({
    name: id,
    bytes: (await findWeights(host, optionIn(status.args, "--model")))?.bytes ?? null,
  });
  return {
    identity,
    list: () => Promise.all(entries.map(offer)),
    open: async (name) => {
      const entry = pickModel(host, name, entries, ({ id, aliases }) => [id, ...aliases]);
      return openOnRouter(connection, identity, name ?? entry.id, entry);
    },
  };
}

async function openOnRouter(
  { client, choices, control }: Connection,
  server: ServerIdentity,
  name: string,
  { id, status: { args } }: Entry,
): Promise<Model> {
  // Left to load the model again by itself, the router would charge that time to a request.
  const query = new URLSearchParams({ model: id, autoload: "false" });
  const child = new RoutedClient(choices, (path, call) => [
    `${path}?${query}`,
    isObject(call.body) ? { ...call, body: { ...call.body, model: id } } : call,
  ]);
  const statusNow = async (call: Call): Promise<Status> =>
    (await listEntries(client, call)).find((entry) => entry.id === id)?.status ?? {
      value: "unloaded",
      args: [],
    };

  /** The router refuses an order that another client has just given, and that refusal counts as success. */
  async function order(action: "load" | "unload", signal?: AbortSignal): Promise<void> {
    const call = { body: { model: id }, signal };
    const reply = await orFault(client.json(`/models/${action}`, z.unknown(), call));
    if (reply instanceof ModelError && !/(already|not) (running|loaded)/.test(reply.message)) throw reply;
  }

  /** A llama-server that fails at once can stay "loading" for ever in the router's list, with its port shut. */
  async function waitForLoad(signal: AbortSignal | undefined): Promise<void> {
    const seconds = choices.stallSeconds ?? DEFAULT_STALL_SECONDS;
    const downloadsFirst = args.some((word) => DOWNLOAD_OPTION.test(word));
    let askedAt = performance.now();
    async function hasEnded(): Promise<boolean> {
      if ((await statusNow({ signal })).value !== "loading") return true;
      if (downloadsFirst || performance.now() - askedAt < LISTENS_WITHIN_MS) return false;
      const reply = await orFault(child.json("/props", z.unknown(), { signal }));
      if (reply instanceof ModelError && PORT_SHUT.test(reply.message)) await order("unload", signal);
      askedAt = performance.now();
      return false;
    }
    if (await waitUntil(hasEnded, seconds, signal)) return;
    throw new SetupError(
      `${client.host} could not load ${id} within ${seconds} s.`,
      "Look at the router's log. If it is only slow, raise --stall-timeout.",
    );
  }

  async function load({ signal, onProgress }: Control): Promise<Model> {
    if ((await statusNow({ signal })).value === "unloaded") await order("load", signal);
    await waitForLoad(signal);
    const status = await statusNow({ signal });
    if (status.value === "unloaded") {
      const how = status.exit_code ? `: its llama-server ended with code ${status.exit_code}` : "";
      throw new SetupError(`${client.host} could not load ${id}${how}.`, "Look at the router's log.");
    }
    const props = await child.json("/props", propsSchema, { signal });
    const port = optionIn(status.args, "--port");
    const pid = port ? await processBehind(client.host, `http://127.0.0.1:${port}`, props.model_path) : null;
    const model = await openLlamaServer(child, { name: id, props, pid }, { signal, onProgress });
    model.identity.additions_hash = hashOfArguments(status.args);
    return model;
  }

  // Knowing the file beforehand lets a comparison reuse an earlier run without loading the model.
  const known = await identifyFile(await findWeights(client.host, optionIn(args, "--model")), control);
  return switchedModel(
    server,
    { name, served: id, ...known, additions_hash: hashOfArguments(args) },
    {
      coldCache: "switch",
      load: (_settings, control) => load(control),
      isLoaded: async (call) => (await statusNow(call)).value !== "unloaded",
      unload: () => order("unload"),
      close: () => {
        client.close();
        child.close();
      },
    },
  );
}

async function listEntries(client: HttpClient, call: Call): Promise<Entry[]> {
  return (await client.json("/v1/models", z.object({ data: z.array(entrySchema) }), call)).data;
}
