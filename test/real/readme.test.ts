// Runs the README's shell blocks as they are written.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { requestOf } from "../../src/cases/request.js";
import { openProject } from "../../src/config/project.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { project } from "../support/cli.js";
import { describeWith, ROOT } from "../support/needs.js";
import { standInServer } from "../support/server.js";

const exec = promisify(execFile);
const README = readFileSync(join(ROOT, "README.md"), "utf8");
const [opening, install, usage, ...others] = [...README.matchAll(/```sh\n(.*?)```/gs)].map(
  ([, block]) => block,
);

describeWith(["model", "default model", "git", "npm", "registry", "sh"], "the README", () => {
  test("takes a fresh clone to a first run, an installed command and a verdict", {
    timeout: 900_000,
  }, async () => {
    const [start, testing] = opening.split("\n");
    // That line is what runs this test.
    expect([testing.split(" #")[0].trim(), others]).toEqual(["npm ci && npm test", []]);

    const { path } = project();
    const { suite } = await openProject({ cases: [join(ROOT, "suites/starter")] }, {});
    const goodAnswers = new Map(
      suite.cases.map((each) => [
        requestOf(each, DEFAULT_SETTINGS).input.at(-1).content,
        suite.origins.get(each.id).examples[0].good[0],
      ]),
    );
    const server = await standInServer({
      models: ["llama3.2:3b", "qwen3:4b"],
      reply: ({ prompt }) => goodAnswers.get(prompt) ?? "Paris",
    });
    const env = {
      ...process.env,
      PATH: `${path("prefix/bin")}${delimiter}${process.env.PATH}`,
      SWAPGATE_CACHE: path("cache"),
      LLM_HOST: server.url,
      npm_config_prefix: path("prefix"),
      npm_config_prefer_offline: "true",
    };
    const run = async (script, folder) =>
      (await exec("sh", ["-ec", script], { cwd: path(folder), env })).stdout;

    await exec("git", ["clone", "--quiet", ROOT, path("clone")]);
    expect(await run(start, "clone")).toMatch(/24 cases: .* 0 errors/);
    await run(install, "clone");
    mkdirSync(path("mine"));
    expect(await run(usage, "mine")).toContain("Swap");
    expect(readdirSync(path("mine"))).toEqual(expect.arrayContaining(["cases", "report", "swapgate.lock"]));
  });
});
