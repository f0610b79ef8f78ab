// Replays what a real Ollama sent, with no delay, so that a client's own cost is all that is left to time.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const real = JSON.parse(
  readFileSync(new URL("../../test/fixtures/recorded/ollama.json", import.meta.url), "utf8"),
);
const [chunk, , last] = real.chat;
const WORDS = ["The", " capital", " of", " France", " is", " Paris", "."];
const done = { ...last, done_reason: "stop", eval_count: WORDS.length + 1 };
const saying = (content, base = chunk) =>
  `${JSON.stringify({ ...base, message: { role: "assistant", content } })}\n`;
const streamed = WORDS.map((word) => saying(word)).join("") + saying("", done);
const ROUTES = {
  "/api/version": real.version,
  "/api/tags": real.tags,
  "/api/show": real.show,
  "/api/generate": real.load,
};

const server = createServer(async (request, response) => {
  const body = request.method === "POST" ? await json(request) : {};
  if (request.url === "/api/chat")
    response.end(body.stream === false ? saying(WORDS.join(""), done) : streamed);
  else response.end(JSON.stringify(ROUTES[request.url] ?? { models: [] }));
}).listen(0, "127.0.0.1", () => process.send(server.address().port));

process.on("disconnect", () => process.exit());
