import { z } from "zod";
import { localSocket } from "../../machine/local-host.js";
import { InputError } from "../../support/errors.js";
import type { Model } from "../model.js";
import type { Connection, Server } from "../server.js";
import { UnknownModel } from "../unknown-model.js";
import { listInstalled, showModel } from "./api.js";
import { ollamaModel } from "./model.js";

/** llama-swap has this route too, and adds the date of its build. */
const versionSchema = z.object({ version: z.string(), build_date: z.never().optional() });

export async function findOllama(connection: Connection): Promise<Server | null> {
  const reply = await connection.probe("/api/version", versionSchema);
  if (!reply) return null;
  const { client, control } = connection;
  return {
    identity: { kind: "ollama", version: reply.version, host: client.host },
    list: async () =>
      (await listInstalled(client, { signal: control.signal }))
        .filter(({ remote_host }) => !remote_host)
        .map(({ name, size }) => ({ name, bytes: size ?? null })),
    open: (name) => openOllama(connection, name, reply.version),
  };
}

async function openOllama(
  { client, choices: { threads }, control: { signal } }: Connection,
  name: string | undefined,
  version: string,
): Promise<Model> {
  const models = await listInstalled(client, { signal });
  const spellings = name === undefined ? [] : [name.toLowerCase(), `${name.toLowerCase()}:latest`];
  const installed = models.find((model) => spellings.includes(model.name.toLowerCase()));
  if (name === undefined || !installed) {
    const local = models.filter((model) => !model.remote_host).map((model) => model.name);
    throw new UnknownModel(client.host, name, local, `, or fetch one with: ollama pull ${name ?? "NAME"}`);
  }
  if (installed.remote_host) throw cloudRefusal(name);
  const details = await showModel(client, installed.name, signal);
  const isLocal = (await localSocket(client.host)) !== null;
  return ollamaModel(client, { name, version, installed, details, isLocal, threads });
}

/** Ollama forwards these names without a pull, even to look them up, so no request may carry one. */
export function refuseCloudName(name: string): void {
  if (/:([^/]*-)?cloud$/i.test(name)) throw cloudRefusal(name);
}

function cloudRefusal(name: string): InputError {
  return new InputError(
    `Ollama forwards "${name}" to a cloud service, so your prompts would leave this machine. None was sent.`,
    "Name a model whose weights are on your own server.",
  );
}
