import { standInServer } from "./server.js";

export const tokensOf = (text) => text.match(/\s*\S+/g) ?? [];

/** Whatever came before, each word has this probability. " spoon" is too unlikely for any list. */
const LOGPROBS = { " Paris": -0.5, " A": -2, " B": -3, " C": -4, " D": -5, " the": -6, " spoon": -12 };
const RANKED = Object.entries(LOGPROBS).slice(0, -1);
export const logprobOf = (token) => LOGPROBS[token] ?? -7 - token.length / 10;

/**
 * A server with OpenAI's completions route, on which a word is a token.
 * `offers` is "echo", "shifted echo" (as llama-cpp-python 0.3.16 sends it), "list" or "nothing".
 */
export function scoringServer({
  offers = "echo",
  vllm = false,
  context = 1000,
  intercept = () => {},
  reply,
} = {}) {
  const words = ["<s>"];
  const idOf = (token) => (words.includes(token) ? words.indexOf(token) : words.push(token) - 1);

  async function complete(body, response) {
    await intercept(body, response);
    if (response.headersSent) return;
    const start = vllm && typeof body.prompt === "string" ? ["<s>"] : [];
    const prompt = Array.isArray(body.prompt)
      ? body.prompt.map((id) => words[id])
      : [...start, ...tokensOf(body.prompt)];
    if (prompt.length >= context)
      return response.writeHead(400).end('{"error":"over the maximum context length"}');
    const echoes = body.echo && offers.endsWith("echo");
    const tokens = [...(echoes ? prompt : []), " Paris"];
    const rows = tokens.map((token, index) =>
      echoes && index === 0
        ? { token, logprob: null, top: null }
        : {
            token,
            logprob: logprobOf(token),
            top: Object.fromEntries([...RANKED.slice(0, body.logprobs), [token, logprobOf(token)]]),
          },
    );
    if (echoes && offers === "shifted echo") rows.pop();
    const logprobs = {
      tokens: rows.map(({ token }) => token),
      token_logprobs: rows.map(({ logprob }) => logprob),
      top_logprobs: rows.map(({ top }) => top),
    };
    return {
      choices: [
        { text: tokens.join("").replace("<s>", ""), logprobs: offers === "nothing" ? null : logprobs },
      ],
      usage: { prompt_tokens: prompt.length, completion_tokens: 1 },
    };
  }

  const routes = {
    "/v1/models": () => ({ data: [{ id: "smol", owned_by: vllm ? "vllm" : "someone" }] }),
    ...(!reply && { "/v1/completions": complete }),
    ...(vllm && {
      "/tokenize": ({ prompt }) => ({ tokens: [0, ...tokensOf(prompt).map(idOf)], max_model_len: context }),
    }),
  };
  return standInServer({ kind: "openai-compatible", routes, reply });
}
