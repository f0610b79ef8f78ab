import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { ollamaStream, openAiStream, recorded } from "./dialects.js";

export const SERVER_KINDS = ["ollama", "llama-server", "openai-compatible"];

const ollama = recorded("ollama");
const llama = recorded("llama-server");
const tagged = (name) => (name.includes(":") ? name : `${name}:latest`);
const hashOf = (name) => createHash("sha256").update(tagged(name)).digest("hex");

/**
 * A loopback server that replays what a real one sent. `reply({ prompt, body, model, count })` returns the
 * answer's text, or { text, reasoning, calls, finish, tokens, promptTokens, delayMs, tokenMs }. For a fault,
 * add `send(response, pieces)`, which writes the response itself. The warm-up goes to `greet`, which is the same.
 * `routes` overrides a route: { "/api/tags": (body, response) => object }.
 */
export async function standInServer({
  kind = "ollama",
  models = ["smol"],
  reply = () => "Paris",
  greet = () => "Hi",
  routes = {},
  port = 0,
} = {}) {
  const state = { requests: [], prompts: [], loads: [], loaded: new Map() };
  const table = { ...ROUTES[kind](models, state), ...routes };

  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => "");
    const body = raw ? JSON.parse(raw) : undefined;
    state.requests.push({ path: request.url, body, headers: request.headers });
    const prompt = body?.messages?.at(-1)?.content ?? body?.prompt;
    if (prompt !== undefined && body.stream && !routes[request.url]) return answer(prompt, body, response);
    const value = await table[request.url]?.(body, response);
    if (response.headersSent) return;
    response.writeHead(value ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(value ?? llama.not_found));
  });

  async function answer(prompt, body, response) {
    const isWarmUp = prompt === "Hello.";
    if (!isWarmUp) state.prompts.push(prompt);
    const asked = { prompt, body, model: body.model, count: state.prompts.length };
    const given = await (isWarmUp ? greet : reply)(asked);
    const script = typeof given === "string" ? { text: given } : given;
    const pieces = (kind === "ollama" ? ollamaStream : openAiStream)(script, !body.messages);
    if (script.send) return script.send(response, pieces);
    if (script.delayMs) await sleep(script.delayMs);
    for (const [index, piece] of pieces.entries()) {
      if (index > 0 && script.tokenMs) await sleep(script.tokenMs);
      response.write(piece);
    }
    response.end();
  }

  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  return { ...state, url, port: server.address().port, close, args: ["--host", url, "--model", models[0]] };
}

const modelList = (models) => () => ({ data: models.map((id) => ({ ...llama.models.data[0], id })) });

const ROUTES = {
  ollama: (models, { loaded, loads }) => ({
    "/api/version": () => ollama.version,
    "/api/tags": () => ({
      models: models.map((name) => ({ ...ollama.tags.models[0], name: tagged(name), digest: hashOf(name) })),
    }),
    "/api/show": ({ model }) => ({
      ...ollama.show,
      modelfile: ollama.show.modelfile.replace(/[\da-f]{64}/, hashOf(model)),
    }),
    "/api/ps": () => ({
      models: [...loaded].map(([name, context_length]) => ({ ...ollama.ps.models[0], name, context_length })),
    }),
    "/api/generate": ({ model, keep_alive, options }) => {
      if (keep_alive !== 0 && !loaded.has(model)) loads.push(model);
      if (keep_alive === 0) loaded.delete(model);
      else loaded.set(model, options?.num_ctx);
      return ollama.load;
    },
  }),
  "llama-server": (models) => ({
    "/props": () => ({
      ...llama.props,
      model_path: `/models/${models[0]}.gguf`,
      chat_template_caps: { ...llama.props.chat_template_caps, supports_tools: true },
    }),
    "/v1/models": modelList(models),
  }),
  "openai-compatible": (models) => ({ "/v1/models": modelList(models) }),
};
