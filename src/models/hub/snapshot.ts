import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { getHFHubCachePath, getRepoFolderName, listFiles } from "@huggingface/hub";
import { z } from "zod";
import { readCache } from "../../machine/files.js";
import { InputError, messageOf, SetupError, SwapgateError } from "../../support/errors.js";
import { writeCache } from "../../support/files/write.js";
import type { Control } from "../../support/progress.js";
import { downloadBlob, type HubFile } from "./blob.js";
import { askHub, hubUrl, type Repo } from "./client.js";

/** One commit of a repository, kept in the cache that the hub's own clients share. */
export interface Snapshot {
  paths: string[];
  files: readonly HubFile[];
  /** A folder for what swapgate makes from this commit. Deleting the repository deletes it too. */
  derived: string;
  /** The local path of a file, which is downloaded and verified if it is not cached. */
  download(path: string): Promise<string>;
  /** The local path of a file, if it is cached. */
  cached(path: string): string | undefined;
  url(path: string): string;
}

const commitSchema = z.string().regex(/^[0-9a-f]{40}$/);
// Paths and ids become file names, so they must not lead out of the cache.
const filesSchema = z.array(
  z.object({
    path: z.string().refine((path) => path.split(/[/\\]/).every((part) => !/^\.{0,2}$/.test(part))),
    size: z.int().min(0),
    oid: z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/),
  }),
);

/** The hub is asked only for what the cache lacks, so a repository stays at the commit first fetched. */
export async function openSnapshot(repo: Repo, control: Control = {}): Promise<Snapshot> {
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(repo.name)) {
    throw new InputError(`"${repo.name}" is not the name of a repository.`, "Write it as org/repo.");
  }
  const folder = join(getHFHubCachePath(), getRepoFolderName(repo));
  const commit = await explained(repo, control, () => keptCommit(repo, folder, control));
  const derived = join(folder, "swapgate", commit);
  const files = await explained(repo, control, () => keptListing(repo, commit, derived, control));

  function cached(path: string): string | undefined {
    const pointer = join(folder, "snapshots", commit, path);
    return files.some((file) => file.path === path && isWhole(pointer, file)) ? pointer : undefined;
  }

  async function download(path: string): Promise<string> {
    const file = files.find((candidate) => candidate.path === path);
    if (!file) throw new SetupError(`${repo.name} has no file ${path}.`, "Check the repository's name.");
    const pointer = join(folder, "snapshots", commit, path);
    if (isWhole(pointer, file)) return pointer;
    const blob = join(folder, "blobs", file.oid);
    mkdirSync(dirname(blob), { recursive: true });
    if (!isWhole(blob, file))
      await downloadBlob({ repo, file, url: urlOf(repo, commit, path) }, blob, control);
    link(pointer, blob);
    return pointer;
  }

  return {
    derived,
    files,
    paths: files.map((file) => file.path),
    cached,
    url: (path) => urlOf(repo, commit, path),
    download: (path) => explained(repo, control, () => download(path)),
  };
}

/** The hub's own clients move `refs/` whenever they go online, so swapgate notes the commit for itself too. */
async function keptCommit(repo: Repo, folder: string, control: Control): Promise<string> {
  const note = join(folder, "swapgate", "refs", repo.revision ?? "main");
  const kept = commitSchema.safeParse(existsSync(note) && readFileSync(note, "utf8"));
  if (kept.success) return kept.data;
  const commit = await resolveCommit(repo, folder, control);
  writeCache(note, commit);
  return commit;
}

async function resolveCommit(repo: Repo, folder: string, control: Control): Promise<string> {
  const revision = repo.revision ?? "main";
  const ref = join(folder, "refs", revision);
  const known = commitSchema.safeParse(existsSync(ref) ? readFileSync(ref, "utf8").trim() : revision);
  if (known.success) return known.data;
  const commit =
    (await commitOfFiles(repo, revision, control)) ?? (await describedCommit(repo, revision, control));
  writeCache(ref, commit);
  return commit;
}

/** The hub's own clients go by this header. A mirror's description of a branch can lag behind its files. */
async function commitOfFiles(repo: Repo, revision: string, control: Control): Promise<string | undefined> {
  const url = urlOf(repo, encodeURIComponent(revision), "README.md");
  // A repository need not have this file, and any other failure is reported by the next request.
  const response = await askHub(repo, url, { method: "HEAD" }, control).catch(() => undefined);
  return commitSchema.safeParse(response?.headers.get("x-repo-commit")).data;
}

async function describedCommit(repo: Repo, revision: string, control: Control): Promise<string> {
  const url = `${hubUrl()}/api/${repo.type}s/${repo.name}/revision/${encodeURIComponent(revision)}`;
  return z.object({ sha: commitSchema }).parse(await (await askHub(repo, url, {}, control)).json()).sha;
}

async function keptListing(
  repo: Repo,
  commit: string,
  derived: string,
  control: Control,
): Promise<HubFile[]> {
  const note = join(derived, "files.json");
  const kept = readCache(note, filesSchema);
  if (kept) return kept;
  const entries = listFiles({
    repo,
    revision: commit,
    recursive: true,
    hubUrl: hubUrl(),
    fetch: (url, init) => askHub(repo, String(url), init ?? {}, control),
  });
  const listed = [];
  for await (const { type, path, size, oid, lfs } of entries) {
    if (type === "file") listed.push({ path, size, oid: lfs?.oid ?? oid });
  }
  const files = filesSchema.parse(listed);
  writeCache(note, JSON.stringify(files));
  return files;
}

async function explained<T>(repo: Repo, { signal }: Control, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof SwapgateError) throw error;
    if (error instanceof z.ZodError || error instanceof SyntaxError) {
      throw new SetupError(`The hub's description of ${repo.name} is malformed.`, "Check HF_ENDPOINT.");
    }
    throw new SetupError(
      `Cannot fetch ${repo.name}: ${messageOf(error)}.`,
      "Check that HF_HOME is writable.",
    );
  }
}

function urlOf(repo: Repo, commit: string, path: string): string {
  const root = repo.type === "dataset" ? `datasets/${repo.name}` : repo.name;
  return `${hubUrl()}/${root}/resolve/${commit}/${path.split("/").map(encodeURIComponent).join("/")}`;
}

function isWhole(path: string, file: HubFile): boolean {
  return statSync(path, { throwIfNoEntry: false })?.size === file.size;
}

function link(pointer: string, blob: string): void {
  mkdirSync(dirname(pointer), { recursive: true });
  rmSync(pointer, { force: true });
  // Symbolic links need a privilege on Windows.
  if (process.platform === "win32") linkSync(blob, pointer);
  else symlinkSync(relative(dirname(pointer), blob), pointer);
}
