import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { writeGguf } from "../../../src/models/convert/gguf-writer.js";
import { damagedRemedy } from "../../../src/models/hub/damaged.js";
import { offersOnHub } from "../../../src/models/hub/offers.js";
import { hubWeights } from "../../../src/models/hub/weights.js";
import { draftOf } from "../../../src/support/files/drafts.js";
import { sha256 } from "../../../src/support/hash.js";
import { project } from "../../support/cli.js";
import { useHub } from "../../support/hub.js";

const WEIGHTS = "weights ".repeat(1000);
const REPOS = { "org/one": { "one-Q4_K_M.gguf": WEIGHTS } };
const filesOf = (names) => Object.fromEntries(names.map((name) => [name, name]));
const deadDraftOf = (target) =>
  draftOf(target).replace(`-${process.pid}.`, `-${spawnSync(process.execPath, ["-v"]).pid}.`);

describe("helper files", () => {
  const helpers = ["eagle3-m-Q8_0", "mtp-m-Q4_K_M", "dflash-m-F16", "m-dspark-Q4_0", "mmproj-F16", "imatrix"];
  it.each([
    [["m-MXFP4", ...helpers], "m-MXFP4"],
    [["m-Q4_K_M", "m-Q8_0", ...helpers], "m-Q4_K_M"],
    [["m-MTP-Q4_K_M", "mtp-m-Q8_0"], "m-MTP-Q4_K_M"],
    [["smtp-helper-Q4_K_M", "other-Q8_0"], "smtp-helper-Q4_K_M"],
  ])("among %o leave %s", async (names, chosen) => {
    await useHub({ "org/m": filesOf(names.map((name) => `${name}.gguf`)) });
    expect(basename(await hubWeights("org/m", {}))).toBe(`${chosen}.gguf`);
  });

  it("are left out of a listing, which sums shards and downloads nothing", async () => {
    const shards = ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"];
    const hub = await useHub({ "org/m": filesOf([...shards, "m-Q4_0.gguf", "mtp-m-Q4_0.gguf"]) });
    expect(await offersOnHub("hf:org/m:*", {})).toMatchObject([
      { name: "hf:org/m:Q8_0", bytes: shards.join("").length },
      { name: "hf:org/m:Q4_0", bytes: 11 },
    ]);
    expect(hub.requests.filter(({ path }) => path.endsWith(".gguf"))).toEqual([]);
  });
});

describe("a saved login", () => {
  it.each([
    [{}, "Bearer hf_saved"],
    [{ HF_TOKEN: "hf_set" }, "Bearer hf_set"],
    [{ HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" }, undefined],
  ])("with %o sends %s", async (env, header) => {
    const hub = await useHub(REPOS);
    hub.home.write("hf/token", "hf_saved\r\n");
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    await hubWeights("org/one", {});
    expect(hub.requests.at(-1).headers.authorization).toBe(header);
  });
});

it.each([
  ["GatedRepo", "org/one is gated, and you are not logged in"],
  ["RepoNotFound", "has no model org/one"],
])("a 401 with the code %s says: %s", async (code, message) => {
  await useHub(REPOS, (_, response) => response.writeHead(401, { "x-error-code": code }).end());
  await expect(hubWeights("org/one", {})).rejects.toThrow(message);
});

describe("a busy hub", () => {
  it.each([
    [429, { ratelimit: '"resolvers";r=0;t=0' }],
    [429, { "retry-after": "0" }],
    [503, { ratelimit: '"resolvers";r=99;t=4000', "retry-after": "0" }],
  ])("is asked again after %i with %o", async (status, headers) => {
    let refusals = 2;
    await useHub(REPOS, (_, response) => refusals-- > 0 && response.writeHead(status, headers).end());
    expect(readFileSync(await hubWeights("org/one", {}), "utf8")).toBe(WEIGHTS);
  });

  it("is not waited on for an hour", async () => {
    await useHub(REPOS, (_, response) => response.writeHead(429, { "retry-after": "3600" }).end());
    await expect(hubWeights("org/one", {})).rejects.toThrow("answered 429");
  });
});

describe("drafts", () => {
  it("of a killed download are continued, and a live one is left alone", async () => {
    const hub = await useHub(REPOS);
    const name = `hf/hub/models--org--one/blobs/${sha256(WEIGHTS)}`;
    const blob = hub.home.path(name);
    const [live, unnamed] = [draftOf(blob), `${blob}.${randomUUID()}.incomplete`];
    hub.home.write(`${name}.incomplete`, WEIGHTS.slice(0, 10));
    writeFileSync(deadDraftOf(blob), WEIGHTS.slice(0, 500));
    writeFileSync(live, WEIGHTS.slice(0, 900));
    writeFileSync(unnamed, WEIGHTS.slice(0, 100));
    utimesSync(unnamed, 0, 0);
    expect(readFileSync(await hubWeights("org/one", {}), "utf8")).toBe(WEIGHTS);
    expect(hub.requests.at(-1).headers.range).toBe("bytes=500-");
    expect(readdirSync(dirname(blob)).sort()).toEqual([basename(blob), basename(live)]);
  });

  it("of a killed conversion are deleted, and a live one is left alone", async () => {
    const folder = project();
    const target = folder.path("m.gguf");
    const live = draftOf(target);
    for (const draft of [live, deadDraftOf(target)]) writeFileSync(draft, "GGUF");
    await writeGguf(target, { "general.architecture": "llama" }, []);
    expect(readdirSync(folder.dir).sort()).toEqual(["m.gguf", basename(live)]);
  });
});

it("the remedy for a damaged download names the file behind the cache's link", async () => {
  await useHub(REPOS);
  const path = await hubWeights("org/one", {});
  expect(damagedRemedy(path)).toContain(`Delete ${realpathSync(path)},`);
  expect(damagedRemedy("/models/own.gguf")).toBe("Download it again.");
});

it.each([
  ["bfloat16", 800],
  ["float32", 400],
])("weights published as %s are offered at their converted size", async (torch_dtype, bytes) => {
  await useHub({
    "org/m": { "config.json": JSON.stringify({ torch_dtype }), "model.safetensors": "x".repeat(800) },
  });
  expect(await offersOnHub("hf:org/m", {})).toMatchObject([{ bytes, downloadBytes: 800 }]);
});
