import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { detectServer } from "./backends.js";
import { capabilitiesOf } from "./capabilities.js";
import { type Target, withModel } from "./connect.js";
import type { ServerIdentity } from "./model.js";
import { pullOllama } from "./ollama/pull.js";
import { Connection, type OfferedModel, type Server, type ServerChoices } from "./server.js";
import { UnknownModel } from "./unknown-model.js";

export interface Inventory {
  server: ServerIdentity;
  /** Without those that it would forward to another host. */
  models: OfferedModel[];
}

/** What a server is, and which models it offers. Nothing is loaded. */
export function takeInventory(choices: ServerChoices, control: Control): Promise<Inventory> {
  return withServer(choices, control, async ({ identity, list }) => ({
    server: identity,
    models: await list(),
  }));
}

/** Looks the model up first, which also refuses a name that would lead to a cloud service. */
export async function pullIfMissing(target: Target, control: Control): Promise<void> {
  const { model: name } = target;
  try {
    await withModel(target, control, async () => {});
  } catch (error) {
    if (!(error instanceof UnknownModel) || name === undefined) throw error;
    await withServer(target, control, async ({ identity }, { client }) => {
      if (!capabilitiesOf({ server: identity }).canPull)
        throw new InputError(`${error.message} Only Ollama can pull one.`, error.remedy);
      await pullOllama(client, name, control);
    });
  }
}

async function withServer<T>(
  choices: ServerChoices,
  control: Control,
  work: (server: Server, connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = new Connection(choices, control);
  try {
    return await work(await detectServer(connection), connection);
  } finally {
    connection.client.close();
  }
}
