// Servers that switch models. llama-swap replays what the real one sent; LM Studio follows its documentation.
import { recorded } from "./dialects.js";
import { standInServer } from "./server.js";

const llama = recorded("llama-server");

/** `events` holds each load and unload in order. A model takes one more look to go after it is told to. */
function memory() {
  const [events, loaded, leaving] = [[], new Map(), new Set()];
  return {
    events,
    load(id, value) {
      if (!loaded.has(id)) events.push(`load ${id}`);
      loaded.set(id, value);
    },
    unload: (id) => leaving.add(id),
    look() {
      const seen = [...loaded];
      for (const id of leaving) if (loaded.delete(id)) events.push(`gone ${id}`);
      leaving.clear();
      return seen;
    },
  };
}

/** Has the models `full` and `small` (alias `quick`), `broken`, which does not start, a selector and a peer. */
export async function standInSwap({ routes: overrides, reply } = {}) {
  const swap = recorded("llama-swap");
  const held = memory();
  const routes = {
    "/api/version": () => swap.version,
    "/api/profiles": () => swap.profiles,
    "/v1/models": () => swap.models,
    "/running": () => ({ running: held.look().map(([model]) => ({ ...swap.running.running[0], model })) }),
    "/upstream/broken/health": (_, response) => response.writeHead(swap.failed.status).end(swap.failed.body),
  };
  for (const id of ["full", "small"]) {
    const loading = (value) => () => held.load(id) ?? value;
    routes[`/upstream/${id}/health`] = loading({ status: "ok" });
    routes[`/upstream/${id}/props`] = loading({ ...llama.props, model_path: `/models/${id}.gguf` });
    routes[`/api/models/unload/${id}`] = (_, response) => held.unload(id) && response.end(swap.unloaded);
  }
  const server = await standInServer({
    kind: "openai-compatible",
    reply,
    routes: { ...routes, ...overrides },
  });
  return { ...server, events: held.events };
}

/** `preloaded` maps models to the context with which the user has loaded them. */
export async function standInLmStudio(preloaded = {}) {
  const held = memory();
  for (const [key, context] of Object.entries(preloaded)) held.load(key, context);
  const unknown = () => ({ error: "Unexpected endpoint or method. Returning 200 anyway" });
  const routes = {
    "/api/version": unknown,
    "/props": unknown,
    "/running": unknown,
    "/api/v1/models": () => {
      const loaded = held.look();
      const models = Object.entries({ full: "F16", small: "Q4_K_M", embedder: "F16" }).map(([key, name]) => ({
        type: key === "embedder" ? "embedding" : "llm",
        key,
        quantization: { name },
        size_bytes: 2 ** 30,
        capabilities: { vision: key === "full" },
        loaded_instances: loaded
          .filter(([id]) => id === key)
          .map(([id, context_length]) => ({ id, config: { context_length } })),
      }));
      return { models };
    },
    "/api/v1/models/load": ({ model, context_length }) => {
      held.load(model, Math.min(context_length, 32768));
      return { instance_id: model, load_config: { context_length: Math.min(context_length, 32768) } };
    },
    "/api/v1/models/unload": ({ instance_id }) => held.unload(instance_id) && held.look() && { instance_id },
  };
  const server = await standInServer({ kind: "openai-compatible", models: ["full", "small"], routes });
  return { ...server, events: held.events };
}
