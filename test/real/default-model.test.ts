import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

describeWith(["model", "default model"], "a run that names no model, as npm start does", () => {
  test("lists the server's models, and resumes after an interruption", async () => {
    const server = await standInServer({ models: ["llama3.2:3b"] });
    const cases = ["France", "Italy", "Spain"].map((id) => ({
      id,
      prompt: `What is the capital of ${id}?`,
      max_words: 50,
    }));
    const { start, run, read, path } = project({ "cases/a.jsonl": cases });
    const env = { OLLAMA_HOST: server.url };

    const { child, done } = start(["run", "--max-tokens", "12", "--out", "r.jsonl"], env);
    await until(() => existsSync(path("r.jsonl")) && read("r.jsonl").includes('"type":"result"'), 300);
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 130,
      stderr: expect.stringMatching(/has llama3.2:3b\..*run --resume r.jsonl/s),
    });

    const { json } = await run(["run", "--resume", "r.jsonl", "--json"], env);
    expect(json()).toMatchObject({
      model: expect.stringContaining("SmolLM2-360M"),
      finished: true,
      partial: false,
      errors: 0,
    });
    expect(server.prompts).toEqual([]);
  });
});
