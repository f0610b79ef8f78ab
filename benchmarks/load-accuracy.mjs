// How far the times that `swapgate load` reports are from the truth, against a server with known delays.
// Usage: node benchmarks/load-accuracy.mjs [STREAMS=64] [REQUESTS=640]
// Exits 1 if the median time to first token is off by more than 5 ms and by more than 5%.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { median } from "../dist/stats/percentile.js";
import { packagePath } from "../dist/support/paths.js";

const [streams = "64", requests = "640"] = process.argv.slice(2);
const FIRST_TOKEN_MS = [50, 200, 1000];
const TOKENS = 32;
const TOKEN_MS = 20;

const event = (fields) => `data: ${JSON.stringify({ choices: [], ...fields })}\n\n`;

/** Timers fire late, so the truth is the delay that the server really kept, by its own clock. */
async function serve(firstTokenMs, keptMs) {
  const server = createServer(async (request, response) => {
    const arrived = performance.now();
    if (request.method === "GET") return response.end('{"data":[{"id":"timed"}]}');
    await json(request);
    for (let token = 0; token < TOKENS; token += 1) {
      await sleep(token === 0 ? firstTokenMs : TOKEN_MS);
      response.write(event({ choices: [{ delta: { content: " word" } }] }));
      if (token === 0) keptMs.push(performance.now() - arrived);
    }
    response.end(event({ choices: [{ finish_reason: "length" }], usage: { completion_tokens: TOKENS } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

async function measure(firstTokenMs) {
  const keptMs = [];
  const server = await serve(firstTokenMs, keptMs);
  const folder = mkdtempSync(join(tmpdir(), "swapgate-load-"));
  const args = [
    ...["load", "--host", `127.0.0.1:${server.address().port}`, "--model", "timed", "--json"],
    ...["--concurrency", streams, "--requests", requests, "--max-time", "120"],
    ...["--prompt", "short", "--with-stop", "off", "--cache", "cold"],
  ];
  try {
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [packagePath("dist/cli/main.js"), ...args],
      { cwd: folder },
    );
    const [cell] = JSON.parse(stdout).cells;
    const truth = median(keptMs.slice(-requests));
    const error = cell.ttft_p50_ms - truth;
    return {
      "set ms": firstTokenMs,
      "true ms": Number(truth.toFixed(1)),
      "reported ms": cell.ttft_p50_ms,
      "error ms": Number(error.toFixed(1)),
      within: Math.abs(error) <= Math.max(5, truth * 0.05),
      "client busy": cell.client_busy,
      warned: cell.client_is_bottleneck,
    };
  } finally {
    server.close();
    rmSync(folder, { recursive: true });
  }
}

const rows = [];
for (const firstTokenMs of FIRST_TOKEN_MS) rows.push(await measure(firstTokenMs));
console.log(
  `Median time to first token: ${streams} streams, ${requests} requests, ${TOKENS} tokens ${TOKEN_MS} ms apart`,
);
console.table(rows);
process.exitCode = rows.every(({ within }) => within) ? 0 : 1;
