// Time and memory of import, for an export and one a tenth its size. Needs GNU time. Usage: node benchmarks/import-scale.mjs [MB]
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { SWAPGATE, timed, work } from "./support/gate.mjs";

const megabytes = Number(process.argv[2] ?? 500);
const prose = (index, sentences) =>
  `Line ${index} of the "report" says that the pump ran well.\n`.repeat(sentences);
const word = (index) => index.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

function chat(index) {
  const turns = Array.from({ length: 6 }, (_, turn) => [
    `m${turn}`,
    {
      parentId: turn ? `m${turn - 1}` : null,
      role: turn % 2 ? "assistant" : "user",
      content: `${word(index)} ${prose(index, turn % 2 ? 20 : 3)}`,
    },
  ]);
  return { id: index, chat: { history: { currentId: "m5", messages: Object.fromEntries(turns) } } };
}

function logLine(index) {
  const messages = [
    { role: "system", content: `You do the job ${word(index % 8)} for the plant. It is day ${index % 365}.` },
    { role: "user", content: prose(index, 5) },
  ];
  return {
    request: { model: "m", messages },
    response: { choices: [{ message: { content: prose(index, 10) } }] },
  };
}

const EXPORTS = {
  "Open WebUI chats, one array": { record: chat, open: "[", between: ",", close: "]" },
  "a log of lines": { record: logLine, open: "", between: "\n", close: "\n" },
};

/** @returns {{ ms: number, mb: number, requests: number }} */
function importOf({ record, open, between, close }, size) {
  const [path, out] = [join(work, "export.json"), join(work, "cases.yaml")];
  const file = openSync(path, "w");
  for (let [index, bytes] = [0, 0]; bytes < size * 2 ** 20; index += 1)
    bytes += writeSync(file, (index ? between : open) + JSON.stringify(record(index)));
  writeSync(file, close);
  closeSync(file);
  const { ms, mb, stdout } = timed([SWAPGATE, "import", path, "--out", out, "--json"]);
  rmSync(out);
  return { ms, mb, requests: JSON.parse(stdout).requests };
}

for (const [name, shape] of Object.entries(EXPORTS)) {
  const [small, large] = [importOf(shape, megabytes / 10), importOf(shape, megabytes)];
  console.log(
    `${name}: ${megabytes} MB, ${large.requests} requests, in ${(large.ms / 1000).toFixed(1)} s and ${Math.round(large.mb)} MB; ` +
      `${(large.ms / small.ms).toFixed(1)} times as long as a tenth of it`,
  );
}
