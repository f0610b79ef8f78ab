import { describe, expect, test } from "vitest";
import { jsonLines, project } from "../support/cli.js";
import { freePort } from "../support/real-servers.js";
import { SERVER_KINDS, standInServer } from "../support/server.js";

const doctor = (...args) => project().run(["doctor", ...args]);
const pullsFrom = (server) => server.requests.filter(({ path }) => path === "/api/pull");

/** The lines are as Ollama's API reference gives them. */
async function registry(lastLines) {
  const models = [];
  const layer = { status: "pulling 74701a8c35f6", digest: "sha256:74701a8c35f6", total: 2048 };
  const pull = ({ model }, response) => {
    models.push(model);
    response.end(
      jsonLines([{ status: "pulling manifest" }, layer, { ...layer, completed: 2048 }, ...lastLines]),
    );
  };
  return standInServer({ models, routes: { "/api/pull": pull } });
}

describe("swapgate doctor", () => {
  test.each(SERVER_KINDS)("lists the models of a %s server, then examines one", async (kind) => {
    const server = await standInServer({ kind, models: ["smol", "large"] });
    const listing = (await doctor("--host", server.url, "--json")).json();
    expect(listing.server.kind).toBe(kind);
    expect(listing.next).toBe(`swapgate doctor --model ${listing.installed[0]} --host ${server.url}`);
    expect(server.prompts).toEqual([]);

    const { code, json } = await doctor(...server.args, "--json");
    expect(code).toBe(0);
    expect(json()).toMatchObject({
      ready: true,
      repeatable: true,
      follows_instructions: true,
      peak_memory_mb: null,
    });
    expect(server.prompts).toHaveLength(3);
  });

  test("says why scoring on Ollama would not be exact", async () => {
    const server = await standInServer();
    const { scoring } = (await doctor(...server.args, "--json")).json();
    expect(scoring.method).not.toBe("exact");
    expect(scoring.reason).toContain("cannot be read at");
  });

  test("gives each problem its remedy", async () => {
    const routes = {
      "/api/show": () => ({ template: "{{ .Prompt }}" }),
      "/api/ps": () => ({
        models: server.loaded.size ? [{ name: "smol:latest", size: 100, size_vram: 60 }] : [],
      }),
    };
    const server = await standInServer({ routes, reply: ({ count }) => `Well, take ${count}` });
    const { stdout } = await doctor(...server.args);
    expect(stdout).toMatch(/no chat template.*\n.*TEMPLATE in its Modelfile/);
    expect(stdout).toMatch(/two replies, differing at character 12.*\n.*swapgate guard/);
    expect(stdout).toMatch(/Asked for one word.*\n.*instruct model/);
    expect(stdout).toMatch(/does not fit the GPU.*\n.*smaller model/);
    expect(stdout).toMatch(/Memory cannot be measured.*\n.*memory limits/);
    expect(stdout).toContain("split, 60% on the GPU");
  });

  test("is not ready when requests fail, or when nothing listens", async () => {
    const server = await standInServer({
      reply: () => ({ send: (response) => response.writeHead(500).end("oops") }),
    });
    const failing = await doctor(...server.args, "--json");
    expect(failing.code).toBe(3);
    expect(failing.json()).toMatchObject({
      ready: false,
      repeatable: null,
      follows_instructions: null,
      next: null,
    });
    expect(await doctor("--host", `127.0.0.1:${await freePort()}`)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("--start"),
    });
  });

  test("pulls a missing model only when asked, and only once", async () => {
    const server = await registry([{ status: "success" }]);
    const args = ["--host", server.url, "--model", "fresh"];
    expect((await doctor("--host", server.url)).stderr).toMatch(/Next: .* --pull/);
    expect((await doctor(...args)).code).toBe(2);
    expect(await doctor(...args, "--pull")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("fresh: pulling 74701a8c35f6"),
    });
    expect((await doctor(...args, "--pull")).code).toBe(0);
    expect((await doctor("--host", server.url, "--model", "big:cloud", "--pull")).code).toBe(2);
    expect(pullsFrom(server)).toHaveLength(1);
  });

  test.each([
    [[{ error: "pull model manifest: file does not exist" }], "file does not exist"],
    [[], "ended unfinished"],
  ])("reports a pull that fails", async (lastLines, cause) => {
    const server = await registry(lastLines);
    const { code, stderr } = await doctor("--host", server.url, "--model", "fresh", "--pull");
    expect(code).toBe(3);
    expect(stderr).toMatch(new RegExp(`Cannot pull fresh.*${cause}`));
  });

  test("says that only Ollama can pull", async () => {
    const server = await standInServer({ kind: "openai-compatible" });
    const { code, stderr } = await doctor("--host", server.url, "--model", "fresh", "--pull");
    expect([code, pullsFrom(server)]).toEqual([2, []]);
    expect(stderr).toContain("Only Ollama");
  });
});
