// What the gate itself costs, against an instant server. Needs GNU time. Usage: node benchmarks/gate-overhead.mjs
import { gateRun, interleaved, promptOf, SWAPGATE, startInstantServer, timed } from "./support/gate.mjs";
import { describeMachine } from "./support/machine.mjs";

const host = await startInstantServer();

/** @param {number} count @returns {() => { ms: number, mb: number }} */
function bareLoop(count) {
  const script = `
    import { request } from "node:http";
    import { text } from "node:stream/consumers";
    const promptOf = ${promptOf};
    for (let index = 0; index < ${count}; index += 1) {
      const body = JSON.stringify({ model: "smol", messages: [{ role: "user", content: promptOf(index) }] });
      await text(await new Promise((resolve) => request("${host}/api/chat", { method: "POST" }, resolve).end(body)));
    }`;
  return () => timed(["--input-type=module", "-e", script]);
}

const runs = interleaved(
  {
    "bare 1": bareLoop(1),
    "bare 2,000": bareLoop(2000),
    "swapgate 1": gateRun(host, 1),
    "swapgate 2,000": gateRun(host, 2000),
    "swapgate 20,000": gateRun(host, 20_000),
  },
  3,
);
const starts = interleaved(
  { node: () => timed(["-e", ""]), version: () => timed([SWAPGATE, "--version"]) },
  21,
);
console.log(describeMachine());
console.table({ ...runs, ...starts });

const perCase = (name) => (runs[`${name} 2,000`].ms - runs[`${name} 1`].ms) / 1999;
const large = runs["swapgate 20,000"];
console.log(`Each further case: ${(perCase("swapgate") - perCase("bare")).toFixed(2)} ms over the bare loop`);
console.log(`--version: ${(starts.version.ms / starts.node.ms).toFixed(2)} times a bare start`);
console.log(`20,000 cases: ${(large.ms / runs["swapgate 2,000"].ms).toFixed(1)} times 2,000, ${large.mb} MB`);
