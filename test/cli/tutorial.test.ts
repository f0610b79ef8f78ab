import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";
import { standInServer } from "../support/server.js";
import { loggedAnswers } from "../support/traffic.js";

const LOG = "examples/tutorial/requests.jsonl";
const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("the tutorial's commands lead from a log to a verdict", async () => {
  const answers = loggedAnswers(join(ROOT, LOG));
  const server = await standInServer({
    models: ["llama3.2:3b", "qwen3:4b"],
    reply: ({ prompt }) => answers.get(prompt) ?? "Paris",
  });
  // A busy test machine must not trip the rule on latency.
  const { run } = project({ "requests.jsonl": read(LOG), "swapgate.yaml": "compare: {latency_ms: 60000}" });

  const commands = [...read("docs/tutorial.md").matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) =>
    block.split("\n"),
  );
  const outputs = {};
  for (const command of commands) {
    const [, ...args] = command.split(" ");
    const { code, stdout, stderr } = await run(args, { LLM_HOST: server.url });
    expect(code, `${command}\n${stdout}${stderr}`).toBe(0);
    outputs[args[0]] = stdout + stderr;
  }
  expect(outputs).toMatchObject({
    validate: expect.stringMatching(/9 valid cases: \S+ \d, \S+ \d\..*Next: swapgate run/s),
    pick: expect.stringMatching(/Use llama3.2:3b.*only checks of form/s),
    compare: expect.stringMatching(/^✓ Swap to qwen3:4b.*Next: swapgate promote runs/s),
    history: expect.stringContaining("qwen3:4b"),
  });
});
