import type { Config } from "../config/config.js";
import { type Choices, hostInEnvironment, resolveSubject, type Subject } from "../config/subject.js";
import { describeHardware } from "../machine/hardware.js";
import { isEmbedded } from "../models/connect.js";
import { DEFAULT_HOST, parseAddress } from "../models/http/address.js";
import type { Header } from "../records/header.js";
import { readHeader } from "../records/read.js";
import type { RunSpec } from "../records/spec.js";
import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";

/** The header of a record that `command` is to continue. Undefined for another kind, which the writer refuses. */
export async function headerToResume(path: string | undefined, command: string): Promise<Header | undefined> {
  const header = path === undefined ? undefined : await readHeader(path);
  if (header?.command !== command) return undefined;
  // A header names hosts, keys and modules to run, so none is taken from someone else's record.
  if (header.hardware.id === (await describeHardware()).id) return header;
  throw new InputError(
    `Cannot resume ${path}: the machine changed since it was started.`,
    "Start a new record without --resume.",
  );
}

/** The model to measure. On resuming, the record takes the place of the environment and the configuration. */
export function resolveModel(choices: Choices, config: Config, resumed?: Header): Subject {
  if (!resumed) return resolveSubject(choices, config);
  const { spec, server, model } = resumed;
  const name = spec ? (spec.alias ?? spec.model) : model.name;
  const host = choices.host ?? withCredentials(server.host === null ? undefined : server.host, config);
  // Without a spec, the record holds only what was typed, and the configuration has to give the rest again.
  if (!spec || (choices.model ?? name) !== name) {
    // Its server is asked as it was then, although this version might know it by a kind of its own.
    const backend = choices.backend ?? (server.kind === "embedded" ? undefined : server.kind);
    return resolveSubject({ ...choices, host, backend, model: choices.model ?? name }, config);
  }
  const { alias, backend, api_key_env, threads, container, settings } = spec;
  const entry = { model: spec.model, backend, api_key_env, threads, container, settings };
  const asStarted = alias === undefined ? entry : { model: alias, models: { [alias]: entry } };
  return resolveSubject({ ...choices, host }, asStarted);
}

export function specOf({ target, settings, process, apiKeyEnv }: Subject): RunSpec {
  const { model, alias, backend, threads } = target;
  const host = isEmbedded(target) ? undefined : parseAddress(target.host ?? DEFAULT_HOST).base;
  const { container } = process;
  return defined({ model, alias, host, backend, api_key_env: apiKeyEnv, threads, container, settings });
}

/** The environment or the configuration may hold the password that a record's address lacks. */
export function withCredentials(host: string | undefined, config: Config): string | undefined {
  const entries = [config, ...Object.values(config.models ?? {})];
  const known = [hostInEnvironment(), ...entries.map((entry) => entry.host)];
  return host && (known.find((address) => address && parseAddress(address).base === host) ?? host);
}
