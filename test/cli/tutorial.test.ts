import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";
import { standInServer } from "../support/server.js";
import { loggedAnswers } from "../support/traffic.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const TUTORIAL = read("docs/tutorial.md");
const LOG = "examples/tutorial/requests.jsonl";
const LOGGED_ANSWERS = loggedAnswers(join(ROOT, LOG));

/** The prompts that each real model got wrong in the run that the tutorial shows. */
const MISTAKES = {
  "smollm2:135m": /invoice|plan|CSV|backup/,
  "smollm2:360m": /plan|e-mail/,
  "smollm2:1.7b": /e-mail|box/,
  "granite3.3:2b": /^$/,
};

function reply({ model, prompt, body }) {
  if (!MISTAKES[model].test(prompt)) return LOGGED_ANSWERS.get(prompt) ?? "Paris";
  if (!body.format) return "Something is broken.";
  return JSON.stringify({ team: LOGGED_ANSWERS.get(prompt).includes("billing") ? "shipping" : "billing" });
}

/** Makes the decisions that the tutorial has the reader make in the browser. */
function curate(path) {
  const words = [
    ["printer", "duplex"],
    ["CSV", "last row"],
    ["backup", "disk"],
  ];
  const cases = parse(readFileSync(path, "utf8")).cases.map(({ suggested, ...testCase }) => ({
    ...testCase,
    ...(testCase.response_format ? suggested : { covers: words.shift() }),
  }));
  writeFileSync(path, stringify(cases));
}

test("the tutorial's commands lead from a log to the verdicts that it shows", async () => {
  const server = await standInServer({ models: Object.keys(MISTAKES), reply });
  // A busy test machine must not trip the rule on latency.
  const { run, path } = project({
    "requests.jsonl": read(LOG),
    "swapgate.yaml": "compare: {latency_ms: 60000}",
  });

  const outputs = {};
  for (const [, command] of TUTORIAL.matchAll(/```sh\n(.*?)\n```/gs)) {
    const [, name, ...args] = command.split(" ");
    if (name === "validate") curate(path("cases/imported.yaml"));
    const { code, stdout, stderr } = await run([name, ...args], { LLM_HOST: server.url });
    expect(code, `${command}\n${stdout}${stderr}`).toBe(name === "compare" ? 1 : 0);
    outputs[name] = stdout;
  }

  // The first paragraph of each output that is shown has no size or time in it.
  const shownAfter = (name) =>
    new RegExp(`\`\`\`sh\nswapgate ${name} .*\n\`\`\`\n\n\`\`\`text\n([^]*?)\n(\n|\`\`\`)`).exec(TUTORIAL)[1];
  expect(outputs.import).toContain(shownAfter("import"));
  expect(outputs.pick).toContain(shownAfter("pick"));
  expect(read("README.md")).toContain(shownAfter("pick"));
  // Only the real models differ in speed, so its first line, which names a job kept for that, is left out.
  expect(outputs.compare).toContain(shownAfter("compare").split("\n")[1]);
  expect(outputs.validate).toContain("9 valid cases");
  expect(outputs.history).toContain("smollm2:1.7b");
});
