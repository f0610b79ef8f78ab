import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSnapshot } from "../../../src/models/hub/snapshot.js";
import { hubWeights } from "../../../src/models/hub/weights.js";
import { sha256 } from "../../../src/support/hash.js";
import { standInHub, useHub } from "../../support/hub.js";

const WEIGHTS = "weights ".repeat(50_000);
const REPOS = { "org/one": { "one-Q4_K_M.gguf": WEIGHTS } };
const read = (path) => readFileSync(path, "utf8");

describe("downloads", () => {
  it("fill the standard cache with progress, and then need no network", async () => {
    const hub = await useHub(REPOS);
    const events = [];
    const path = await hubWeights("org/one", { onProgress: (event) => events.push(event) });
    const folder = hub.home.path("hf/hub/models--org--one");
    expect(path).toBe(`${folder}/snapshots/${hub.commit}/one-Q4_K_M.gguf`);
    expect(realpathSync(path)).toBe(`${folder}/blobs/${sha256(WEIGHTS)}`);
    expect(read(`${folder}/refs/main`)).toBe(hub.commit);
    expect(events.at(-1)).toMatchObject({ done: WEIGHTS.length, total: WEIGHTS.length, unit: "bytes" });
    await hub.close();
    expect(read(await hubWeights("org/one", {}))).toBe(WEIGHTS);
    await expect(hubWeights("org/two", {})).rejects.toThrow("Cannot reach 127.0.0.1");
  });

  it("stay at their commit when another client moves the branch", async () => {
    const hub = await useHub(REPOS);
    const path = await hubWeights("org/one", {});
    writeFileSync(hub.home.path("hf/hub/models--org--one/refs/main"), "f".repeat(40));
    expect(await hubWeights("org/one", {})).toBe(path);
  });

  it("take the commit from a mirror's files when its description of the branch lags", async () => {
    const newer = "f".repeat(40);
    await useHub({ "org/one": { "README.md": "A model" } }, (_, response) =>
      response.writeHead(200, { "x-repo-commit": newer }).end(),
    );
    expect((await openSnapshot({ type: "model", name: "org/one" })).url("README.md")).toContain(newer);
  });

  it.each(["big.parquet", "small.json"])("discard %s when its checksum is wrong", async (file) => {
    const hub = await useHub({ "datasets/org/set": { [file]: "right" } }, (_, response) =>
      response.end("wrong"),
    );
    const snapshot = await openSnapshot({ type: "dataset", name: "org/set" });
    await expect(snapshot.download(file)).rejects.toThrow("does not match its checksum");
    expect(readdirSync(hub.home.path("hf/hub/datasets--org--set/blobs"))).toEqual([]);
  });

  it("continue where they were interrupted", async () => {
    const hub = await useHub(REPOS, (request, response, bytes) => {
      if (request.headers.range) return false;
      response.write(bytes.subarray(0, 100_000));
      return setTimeout(() => response.destroy(), 300);
    });
    await expect(hubWeights("org/one", {})).rejects.toThrow(
      "The download of one-Q4_K_M.gguf from org/one stopped",
    );
    expect(read(await hubWeights("org/one", {}))).toBe(WEIGHTS);
    expect(hub.requests.at(-1).headers.range).toMatch(/^bytes=[1-9]\d*-$/);
  });

  it("replace a cached file that was cut short, even two at once", async () => {
    await useHub(REPOS);
    writeFileSync(await hubWeights("org/one", {}), "weights");
    const paths = await Promise.all([hubWeights("org/one", {}), hubWeights("org/one", {})]);
    expect(paths.map(read)).toEqual([WEIGHTS, WEIGHTS]);
  });

  it("send the token to the hub, and not to the host it redirects to", async () => {
    const storage = await standInHub(REPOS);
    onTestFinished(storage.close);
    const hub = await useHub(REPOS, ({ url }, response) =>
      response.writeHead(302, { location: storage.url + url }).end(),
    );
    vi.stubEnv("HF_TOKEN", "hf_secret");
    expect(read(await hubWeights("org/one", {}))).toBe(WEIGHTS);
    expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(["Bearer hf_secret"]),
    );
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it("explain what cannot be fetched", async () => {
    await useHub({ "org/escapes": { "../../out.gguf": "x" } });
    await expect(hubWeights("org/absent", {})).rejects.toMatchObject({
      remedy: expect.stringContaining("HF_TOKEN"),
    });
    await expect(hubWeights("../up", {})).rejects.toThrow("is not the name of a repository");
    await expect(hubWeights("org/escapes", {})).rejects.toThrow("malformed");
  });

  it.each([
    ["1", "HF_HUB_OFFLINE is set"],
    [" Yes", "HF_HUB_OFFLINE is set"],
    ["ture", 'HF_HUB_OFFLINE: "ture" should be true or false'],
    ["off", "has no model org/other"],
    ["", "has no model org/other"],
  ])("take HF_HUB_OFFLINE=%j as any other yes or no", async (value, message) => {
    await useHub({});
    vi.stubEnv("HF_HUB_OFFLINE", value);
    await expect(hubWeights("org/other", {})).rejects.toThrow(message);
  });
});

describe("a repository of GGUF files", () => {
  const names = [
    "m-q8_0",
    "m-Q4_K_M",
    "m-Q4_K_S",
    "mmproj-F16",
    "F16/m-F16-00001-of-00002",
    "F16/m-F16-00002-of-00002",
  ];
  const repos = { "org/many": Object.fromEntries(names.map((name) => [`${name}.gguf`, name])) };

  it.each([
    ["", "m-Q4_K_M"],
    [":Q8_0", "m-q8_0"],
    [":q4_k_s", "m-Q4_K_S"],
    [":m-q8_0.gguf", "m-q8_0"],
  ])("gives for %j the file %s", async (quant, name) => {
    await useHub(repos);
    expect(read(await hubWeights(`org/many${quant}`, {}))).toBe(name);
  });

  it("gives every part of a split model", async () => {
    await useHub(repos);
    const path = await hubWeights("org/many:F16", {});
    expect(basename(path)).toBe("m-F16-00001-of-00002.gguf");
    expect(readdirSync(dirname(path))).toHaveLength(2);
  });

  it("lists what it has when the quantization is missing", async () => {
    await useHub(repos);
    await expect(hubWeights("org/many:Q2_K", {})).rejects.toMatchObject({
      message: "org/many has no Q2_K file.",
      remedy: expect.stringContaining("Q8_0, Q4_K_M, Q4_K_S, F16"),
    });
  });
});
