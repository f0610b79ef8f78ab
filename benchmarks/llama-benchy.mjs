// `swapgate load` beside llama-benchy on one real llama-server, in turns, with prompts of the same length.
// Usage: node benchmarks/llama-benchy.mjs FILE.gguf TOKENIZER.json (llama-server and llama-benchy on PATH)
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { percentile } from "../dist/stats/percentile.js";
import { SWAPGATE, work } from "./support/gate.mjs";

const [gguf, tokenizer] = process.argv.slice(2);
const [ROUNDS, REQUESTS, OUTPUT_TOKENS] = [6, 3, 32];
const exec = promisify(execFile);

// llama-benchy cuts its prompts from a book that it downloads; this stands in for the book.
const prose = readFileSync(new URL("../docs/compare.md", import.meta.url), "utf8").repeat(20);
const book = createServer((_request, response) => response.end(prose)).listen(0, "127.0.0.1");
await once(book, "listening");
book.unref();

const log = join(work, "server.log");
const server = spawn(
  "llama-server",
  ["-m", gguf, "--host", "127.0.0.1", "--port", "18089", "-t", "1", "-np", "1"],
  { stdio: ["ignore", "ignore", openSync(log, "w")] },
);
process.on("exit", () => server.kill());
server.unref();
const host = "http://127.0.0.1:18089";
while (!(await fetch(`${host}/health`).catch(() => null))?.ok) {
  if (server.exitCode !== null) throw new Error("llama-server did not start.");
  await sleep(200);
}

/** @param {string} program @param {string[]} args @param {Record<string, string | number>} options */
const run = (program, args, options) =>
  exec(program, [...args, ...Object.entries(options).map(([name, value]) => `--${name}=${value}`)], {
    env: { ...process.env, HOME: work },
  });

const seen = { swapgate: [], "llama-benchy": [] };

/**
 * Sets a tool's figures beside the server's own for the same requests, since the machine's speed drifts.
 * @param {keyof typeof seen} tool @param {number[]} ttfts @param {number[]} speeds
 */
function keep(tool, ttfts, speeds) {
  const TIMINGS = /prompt eval time = +([\d.]+) ms.*\n.*eval time = +([\d.]+) ms \/ +(\d+) tokens/g;
  const timings = [...readFileSync(log, "utf8").matchAll(TIMINGS)].slice(-REQUESTS);
  for (const [index, [, promptMs, outputMs, tokens]] of timings.entries()) {
    // The first token comes from the prompt's own pass.
    const serverSpeed = (1000 * (tokens - 1)) / outputMs;
    seen[tool].push({
      "first token, ms": ttfts[index],
      "over the server's, ms": ttfts[index] - promptMs,
      "tokens/s": speeds[index],
      "over the server's, %": 100 * (speeds[index] / serverSpeed - 1),
    });
  }
}

for (let round = 0; round < ROUNDS; round += 1) {
  const [out, saved] = [join(work, `${round}.jsonl`), join(work, `${round}.json`)];
  const cell = { concurrency: 1, prompt: "long", "long-words": 100, "with-stop": "off", cache: "cold" };
  await run(process.execPath, [SWAPGATE, "load"], {
    host,
    out,
    ...cell,
    requests: REQUESTS,
    "max-tokens": OUTPUT_TOKENS,
  });
  const results = readFileSync(out, "utf8")
    .trim()
    .split("\n")
    .slice(1, -1)
    .map((line) => JSON.parse(line));
  keep(
    "swapgate",
    results.map(({ ttft_ms }) => ttft_ms),
    results.map(({ tokens_per_second }) => tokens_per_second),
  );

  await run("llama-benchy", ["--no-cache", "--skip-coherence"], {
    "base-url": `${host}/v1`,
    "book-url": `http://127.0.0.1:${book.address().port}/`,
    model: "local/model",
    tokenizer,
    pp: results[0].prompt_tokens,
    tg: OUTPUT_TOKENS,
    runs: REQUESTS,
    format: "json",
    "save-result": saved,
  });
  const [benchmark] = JSON.parse(readFileSync(saved, "utf8")).benchmarks;
  keep("llama-benchy", benchmark.e2e_ttft.values, benchmark.tg_throughput.values);
  if (round === 0)
    console.log(`Prompts of ${results[0].prompt_tokens} tokens, replies of up to ${OUTPUT_TOKENS}`);
}

/** @param {(number | null)[]} values @returns {string} */
function spread(values) {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => percentile(values, share).toFixed(1));
  return `${middle} (${low} to ${high})`;
}
const rows = Object.entries(seen).map(([tool, requests]) => [
  tool,
  Object.fromEntries(Object.keys(requests[0]).map((key) => [key, spread(requests.map((each) => each[key]))])),
]);
console.log("Medians, with quartiles:");
console.table(Object.fromEntries(rows));
