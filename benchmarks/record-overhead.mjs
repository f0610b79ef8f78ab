// What the recording proxy adds to a request, against an instant server. Usage: node benchmarks/record-overhead.mjs [REQUESTS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { median } from "../dist/stats/percentile.js";
import { promptOf, SWAPGATE, startInstantServer, work } from "./support/gate.mjs";

const count = Number(process.argv[2] ?? 2000);
const [server, out] = [await startInstantServer(), join(work, "traffic.jsonl")];
const proxy = spawn(process.execPath, [SWAPGATE, "record", "--host", server, "--port", "0", "--out", out]);
const hosts = { direct: server, proxied: String(await once(proxy.stdout, "data")).trim() };

// In turns, so that a change in the machine's load falls on both alike.
const times = { direct: [], proxied: [] };
for (let index = 0; index < count; index += 1) {
  const body = JSON.stringify({
    model: "smol",
    messages: [{ role: "user", content: promptOf(index).repeat(60) }],
  });
  for (const [name, host] of Object.entries(hosts)) {
    const start = performance.now();
    await text(
      await new Promise((resolve) => request(`${host}/api/chat`, { method: "POST" }, resolve).end(body)),
    );
    times[name].push(performance.now() - start);
  }
}
proxy.kill("SIGINT");
await once(proxy, "close");
if (readFileSync(out, "utf8").split("\n").length !== count + 1)
  throw new Error("Not every exchange was recorded.");

const [direct, proxied] = [median(times.direct), median(times.proxied)];
console.log(`Median of ${count}: ${direct.toFixed(2)} ms direct, ${proxied.toFixed(2)} ms through the proxy`);
console.log(`The proxy adds ${(proxied - direct).toFixed(2)} ms`);
