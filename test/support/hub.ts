import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";
import { project } from "./cli.js";

const COMMIT = "0123456789abcdef0123456789abcdef01234567";
const LARGE = /\.(gguf|safetensors|parquet)$/;

function entryOf(path, content) {
  const bytes = Buffer.from(content);
  const oid = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  const lfs = { oid: createHash("sha256").update(bytes).digest("hex"), size: bytes.length };
  return { type: "file", path, size: bytes.length, oid, ...(LARGE.test(path) && { lfs }) };
}

/**
 * A loopback hub that answers as the real one does. `repos` maps "org/model" or "datasets/org/name" to
 * files. `intercept(request, response, bytes)` may answer for a file, and returns true if it did.
 */
export async function standInHub(repos, intercept = () => false) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://hub").pathname);
    requests.push({ path, headers: request.headers });
    const [, repo, route, file] =
      /^\/(?:api\/(?:models\/)?)?(.+?)\/(revision|tree|resolve)\/[^/]+\/?(.*)$/.exec(path) ?? [];
    const files = repos[repo];
    if (!files) return response.writeHead(401).end();
    if (route === "revision") return response.end(JSON.stringify({ sha: COMMIT }));
    if (route === "tree") {
      return response.end(JSON.stringify(Object.entries(files).map((entry) => entryOf(...entry))));
    }
    if (!(file in files)) return response.writeHead(404).end();
    const bytes = Buffer.from(files[file]);
    if (intercept(request, response, bytes)) return;
    const from = Number(/bytes=(\d+)-/.exec(request.headers.range ?? "")?.[1] ?? 0);
    response.writeHead(from > 0 ? 206 : 200).end(bytes.subarray(from));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    commit: COMMIT,
    requests,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** Points this process at a stand-in hub, with caches of its own, until the test ends. */
export async function useHub(repos, intercept) {
  const hub = await standInHub(repos, intercept);
  const home = scratchCache();
  onTestFinished(hub.close);
  vi.stubEnv("HF_ENDPOINT", hub.url);
  vi.stubEnv("HF_HOME", home.path("hf"));
  for (const name of ["HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_TOKEN_PATH"])
    vi.stubEnv(name, undefined);
  return { ...hub, home };
}

/** A scratch folder that is also this process's swapgate cache, until the test ends. */
export function scratchCache() {
  const home = project();
  vi.stubEnv("SWAPGATE_CACHE", home.path(".cache"));
  onTestFinished(() => vi.unstubAllEnvs());
  return home;
}
