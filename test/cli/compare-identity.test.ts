import { describe, expect, test } from "vitest";
import { compare as compareInLibrary } from "../../src/index.js";
import { FRANCE, SUM, setUp } from "../support/comparing.js";
import { recorded } from "../support/dialects.js";

const { show, tags } = recorded("ollama");

/** An Ollama whose models can be made again. Each is `{ weights, more }`, the latter being Modelfile lines. */
async function remakeable(made, options = {}) {
  const of = (name) => made[name.replace(":latest", "")];
  const routes = {
    "/api/tags": () => ({
      models: Object.entries(made).map(([name, model]) => ({
        ...tags.models[0],
        name: `${name}:latest`,
        digest: JSON.stringify(model),
      })),
    }),
    "/api/show": ({ model }) => {
      const { weights, more = "" } = of(model);
      return {
        ...show,
        modelfile: `${show.modelfile.replace(/[\da-f]{64}/, weights.repeat(64))}\n${more}\n`,
        parameters: [show.parameters, /^PARAMETER (.*)/.exec(more)?.[1]].filter(Boolean).join("\n"),
      };
    },
  };
  return setUp({ cases: [SUM], routes, ...options });
}

describe("an Ollama model that is made again under its name", () => {
  test.for([
    [`ADAPTER /models/blobs/sha256-${"c".repeat(64)}`, ["new"]],
    ["PARAMETER mirostat 2", ["new"]],
    ['LICENSE "MIT"', []],
  ])("with %s has %j measured again", async ([more, expected]) => {
    const made = { old: { weights: "a" }, new: { weights: "b" } };
    const { compare, measured } = await remakeable(made);
    await compare("old", "new");
    measured();
    made.new = { weights: "b", more };
    expect([(await compare("old", "new")).code, ...measured()]).toEqual([0, ...expected]);
  });

  test("can be compared with its base", async () => {
    const more = `ADAPTER /models/blobs/sha256-${"c".repeat(64)}`;
    const { compare } = await remakeable({ old: { weights: "a" }, new: { weights: "a", more } });
    const { code, json } = await compare("old", "new");
    expect(code).toBe(0);
    expect(json().baselines[0].differences.map(({ what }) => what)).toContain("adapters and parameters");
  });

  test("during a run ends it with exit 3, and nothing of it is used again", async () => {
    const made = { old: { weights: "a" }, new: { weights: "b" } };
    const reply = ({ count }) => {
      if (count === 1) made.old = { weights: "c" };
      return "Paris 4";
    };
    const { run, compare, measured } = await remakeable(made, { cases: [SUM, FRANCE], reply });
    const { code, stderr } = await run(["run", "--model", "old", "--out", "runs/old.jsonl"]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("replaced")]);
    made.old = { weights: "a" };
    for (const args of [["promote"], ["run", "--resume"], ["report"]])
      expect((await run([...args, "runs/old.jsonl"])).code).toBe(2);
    measured();
    await compare("old", "new");
    expect(measured()).toEqual(["old", "old", "new", "new"]);
  });
});

describe("a run as it was resolved", () => {
  test("threads are part of it, wherever they were set", async () => {
    const { compare, record, run, read, write, measured } = await setUp({ cases: [SUM] });
    const config = read("swapgate.yaml");
    write("swapgate.yaml", `${config}\nthreads: 1`);
    await compare("old", "new");
    await record("old");
    write("swapgate.yaml", config);
    measured();
    await compare("old", "new");
    expect(measured()).toEqual(["old", "new"]);

    expect((await run(["run", "--resume", "old.jsonl"])).code).toBe(0);
    const refused = await run(["run", "--resume", "old.jsonl", "--threads", "8"]);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("number of threads")]);
    const { baselines } = (await compare("old.jsonl", "new", "--threads", "8")).json();
    expect(baselines[0].differences).toContainEqual({ what: "threads", baseline: "1", candidate: "8" });
  });

  test("a released record resumes on a server that now has a kind of its own", async () => {
    const { record, run, write, lines } = await setUp({ kind: "llama-server" });
    await record("old", "--backend", "openai-compatible");
    const [{ spec, invocation, ...header }, first] = lines("old.jsonl");
    write("old.jsonl", [header, first]);
    expect((await run(["run", "--resume", "old.jsonl", "--json"])).json()).toMatchObject({ passed: 2 });
  });

  test("it resumes without the configuration that named its model", async () => {
    const { run, read, write, lines, measured } = await setUp();
    write("swapgate.yaml", `${read("swapgate.yaml")}\nmodel: new`);
    await run(["run", "--out", "r.jsonl"]);
    write("r.jsonl", lines("r.jsonl").slice(0, 2));
    write("swapgate.yaml", "{}");
    measured();
    expect([(await run(["run", "--resume", "r.jsonl"])).code, ...measured()]).toEqual([0, "new"]);
  });
});

describe("a part of a job", () => {
  const cases = [SUM, { ...SUM, id: "hard", must_include: ["5"] }, FRANCE];

  test.for([
    ["sum", "sums", 3, 2],
    ["france", "capitals", 0, 0],
    ["capitals", "capitals", 0, 0],
  ])(
    "--only %s, required for %s, exits with %i, and promote with %i",
    async ([only, job, gated, promoted]) => {
      const { record, run } = await setUp({ cases });
      expect((await record("old", "--only", only, "--require", job)).code).toBe(gated);
      expect((await run(["promote", "old.jsonl", "--job", job])).code).toBe(promoted);
    },
  );
});

test("after one case is edited, only that case runs again", async () => {
  const { compare, server, write } = await setUp();
  await compare("old", "new");
  write("cases/a.jsonl", [FRANCE, { ...SUM, prompt: "Two and two?" }]);
  const { code, json } = await compare("old", "new");
  expect(server.prompts.slice(4)).toEqual(["Two and two?", "Two and two?"]);
  expect([code, ...json().jobs.map(({ compared }) => compared)]).toEqual([0, 1, 1]);
});

test("one model under two names is refused by report and the library as well", async () => {
  const { record, run, path } = await setUp({ kind: "llama-server" });
  await record("old");
  await record("new");
  const { code, stderr } = await run(["report", "old.jsonl", "new.jsonl"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("one served model")]);
  const sides = ["old.jsonl", "new.jsonl"].map((name) => ({ record: path(name) }));
  await expect(compareInLibrary(...sides)).rejects.toThrow("one served model");
});
