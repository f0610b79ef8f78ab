import { z } from "zod";
import { SetupError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { DEFAULT_HOST, parseAddress } from "./http/address.js";
import { type ClientOptions, DEFAULT_STALL_SECONDS, HttpClient } from "./http/client.js";
import { type Backend, type Model, ModelError, type ServerIdentity } from "./model.js";
import { pause } from "./wait.js";

export type ServerKind = Exclude<Backend, "embedded">;

export interface ServerChoices extends ClientOptions {
  host?: string;
  /** Skips detection. */
  backend?: ServerKind;
  threads?: number;
}

/** A server whose kind is known. Neither listing its models nor opening one loads anything. */
export interface Server {
  identity: ServerIdentity;
  list(): Promise<OfferedModel[]>;
  open(name: string | undefined): Promise<Model>;
}

export interface OfferedModel {
  name: string;
  /** The size of its weights, where the server shows it. */
  bytes: number | null;
}

export const versionSchema = z.object({ version: z.string() });

const PROBE_SECONDS = 20;
const LOADING_POLL_MS = 500;

/** The client for one server, shared by the adapters that look for their own kind there. */
export class Connection {
  readonly choices: ServerChoices;
  readonly control: Control;
  readonly client: HttpClient;

  constructor(
    choices: ServerChoices,
    control: Control,
    client = new HttpClient(parseAddress(choices.host ?? DEFAULT_HOST), choices),
  ) {
    this.choices = choices;
    this.control = control;
    this.client = client;
  }

  /** The reply, or null where the server lacks this route. Waits for a llama-server that is still loading. */
  async probe<T>(path: string, schema: z.ZodType<T>): Promise<T | null> {
    const { signal, onProgress } = this.control;
    const { stallSeconds } = this.choices;
    const mostTries = ((stallSeconds ?? DEFAULT_STALL_SECONDS) * 1000) / LOADING_POLL_MS;
    for (let tries = 0; tries <= mostTries; tries += 1) {
      try {
        return await this.client.json(path, schema, { signal, stallSeconds: stallSeconds ?? PROBE_SECONDS });
      } catch (error) {
        if (!(error instanceof ModelError) || error.fault === "unreachable") throw error;
        if (error.fault !== "busy") return null;
        if (!/loading model/i.test(error.message)) throw error;
      }
      if (tries === 0)
        onProgress?.({ type: "status", text: `Waiting for ${this.client.host} to load its model` });
      await pause(LOADING_POLL_MS, signal);
    }
    throw new SetupError(
      `${this.client.host} is still loading its model.`,
      "Look at the server's log. If it is only slow, raise --stall-timeout.",
    );
  }
}
