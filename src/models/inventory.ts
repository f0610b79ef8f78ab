import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { type Target, withModel } from "./connect.js";
import { DEFAULT_HOST, parseAddress } from "./http/address.js";
import { HttpClient } from "./http/client.js";
import type { ServerIdentity } from "./model.js";
import { ollamaVersion, pullOllama } from "./ollama/manage.js";
import { UnknownModel } from "./unknown-model.js";

export interface Inventory {
  server: ServerIdentity;
  installed: readonly string[];
}

/** What a server is, and which models it offers. */
export async function takeInventory(target: Target, control: Control): Promise<Inventory> {
  try {
    // Only a server with a single model can be opened without naming one.
    const unnamed = { ...target, model: undefined, alias: undefined };
    return await withModel(unnamed, control, async ({ server, identity }) => ({
      server,
      installed: [identity.name],
    }));
  } catch (error) {
    if (!(error instanceof UnknownModel)) throw error;
    return withClient(target, async (client) => {
      const version =
        target.backend === "openai-compatible" ? null : await ollamaVersion(client, control.signal);
      const kind = version === null ? "openai-compatible" : "ollama";
      return { server: { kind, version, host: client.host }, installed: error.installed };
    });
  }
}

/** Looks the model up first, which also refuses a name that would lead to a cloud service. */
export async function pullIfMissing(target: Target, control: Control): Promise<void> {
  const { model: name } = target;
  try {
    await withModel(target, control, async () => {});
  } catch (error) {
    if (!(error instanceof UnknownModel) || name === undefined) throw error;
    await withClient(target, async (client) => {
      if ((await ollamaVersion(client, control.signal)) === null)
        throw new InputError(`${error.message} Only Ollama can pull one.`, error.remedy);
      await pullOllama(client, name, control);
    });
  }
}

async function withClient<T>(target: Target, work: (client: HttpClient) => Promise<T>): Promise<T> {
  const client = new HttpClient(parseAddress(target.host ?? DEFAULT_HOST), target);
  try {
    return await work(client);
  } finally {
    client.close();
  }
}
