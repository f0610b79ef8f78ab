import { SetupError } from "../support/errors.js";
import { findLlamaServer } from "./llama-server/open.js";
import { findRouter } from "./llama-server/router.js";
import { findLlamaSwap } from "./llama-swap/open.js";
import { findLmStudio } from "./lm-studio/open.js";
import { findOllama } from "./ollama/open.js";
import { findOpenAi } from "./openai/open.js";
import type { Connection, Server, ServerKind } from "./server.js";

/** Null where the server is of another kind. */
type Finder = (connection: Connection) => Promise<Server | null>;

/** In the order of asking, each with the values of `--backend` that lead to it. The last takes any server. */
const FINDERS: [Finder, ServerKind[]][] = [
  [findOllama, ["ollama"]],
  [findLlamaServer, ["llama-server"]],
  [findRouter, ["llama-server-router", "llama-server"]],
  [findLlamaSwap, ["llama-swap"]],
  [findLmStudio, ["lm-studio"]],
  [findOpenAi, ["vllm", "mlx-lm", "openai-compatible"]],
];

export async function detectServer(connection: Connection): Promise<Server> {
  const { backend } = connection.choices;
  for (const [find, kinds] of FINDERS) {
    const server = backend === undefined || kinds.includes(backend) ? await find(connection) : null;
    if (server) return server;
  }
  throw new SetupError(
    `${connection.client.host} does not answer as ${backend} does.`,
    "Leave out --backend to detect its kind.",
  );
}
