import { expect, test } from "vitest";
import { scriptedRun } from "../support/scripted-run.js";

const STILL_REASONING = { reasoning: "Hmm", tokens: 1024, finish: "length" };
const CONTEXT_FULL = { text: "Os", tokens: 9, finish: "length" };

/** Each row's case fails to be judged without its flags, and passes with them. */
const ROWS = [
  ["--max-tokens", ({ options }) => options.num_predict > 1024 || STILL_REASONING],
  ["--think off", ({ think }) => think === false || STILL_REASONING],
  ["--context", ({ options }) => options.num_ctx === 16384 || CONTEXT_FULL],
  ["without --concurrency", () => true],
];

test("an answer that cannot be judged passes with the flags that its finding names", async () => {
  const cases = ROWS.map(([id]) => ({ id, prompt: id, must_include: "Oslo" }));
  Object.assign(cases.at(-1), { limit_ms: 600_000 });
  const reply = ({ prompt, body }) => {
    const outcome = ROWS.find(([id]) => id === prompt)[1](body);
    return outcome === true ? "Oslo" : outcome;
  };
  const run = async (args) => (await scriptedRun(cases, { kind: "ollama", reply }, args.split(" "))).results;

  const before = await run("--concurrency 2");
  expect(before).toHaveLength(ROWS.length);
  for (const { id, findings } of before) expect(findings[0].explanation).toContain(id);
  const after = await run("--max-tokens 2048 --think off --context 16384");
  expect(after.map(({ status }) => status)).toEqual(ROWS.map(() => "pass"));
});
