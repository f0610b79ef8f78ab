import { readdirSync, readFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { unlessUnreadable } from "../files.js";

/** The file of each page in the sections for commands, by the page's name. */
export type ManIndex = ReadonlyMap<string, string>;

const USUAL_FOLDERS = [
  "/opt/homebrew/share/man",
  "/usr/local/share/man",
  "/usr/local/man",
  "/usr/share/man",
  "/run/current-system/sw/share/man",
  "/Library/Developer/CommandLineTools/usr/share/man",
];
const PAGE_FILE = /^(.+)\.([18])[a-z]*(?:\.gz)?$/;

/** As for `man`, MANPATH replaces the usual folders, and an empty entry in it stands for them. */
export function indexManPages(): ManIndex {
  const roots = (process.env.MANPATH ?? "").split(delimiter).flatMap((root) => root || USUAL_FOLDERS);
  const folders = roots.flatMap((root) => [join(root, "man1"), join(root, "man8")]);
  const index = new Map<string, string>();
  for (const folder of folders) {
    // MANPATH often names folders that are missing, or another user's.
    for (const file of unlessUnreadable(() => readdirSync(folder)) ?? []) {
      const name = PAGE_FILE.exec(file)?.[1];
      if (name && !index.has(name)) index.set(name, `${folder}/${file}`);
    }
  }
  return index;
}

/** The subcommands that have a page: `log` for git-log, and `auth` for gcloud_auth but not gcloud_auth_login. */
export function subpagesOf(page: string, index: ManIndex): string[] {
  const names = [...index.keys()].filter((name) => name.startsWith(page));
  const after = (joint: string): string[] =>
    names.filter((name) => name[page.length] === joint).map((name) => name.slice(page.length + 1));
  const nested = after("_").filter((name) => !name.includes("_"));
  const dashed = page.includes("_") ? [] : after("-");
  return nested.length > dashed.length ? nested : dashed;
}

/** `tar(1)` */
export function pageName(path: string): string {
  return basename(path).replace(PAGE_FILE, "$1($2)");
}

/** A page's source, following one `.so` link. Slimmed images leave links to pages that are gone. */
export function readManPage(path: string): string | undefined {
  const source = readSource(path);
  const link = source && source.length < 1000 ? /^\.so (\S+)/m.exec(source)?.[1] : undefined;
  if (!link) return source;
  const target = join(dirname(path), link.includes("/") ? ".." : ".", link);
  return readSource(target) ?? readSource(`${target}.gz`);
}

function readSource(path: string): string | undefined {
  return unlessUnreadable(() => {
    const bytes = readFileSync(path);
    return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("utf8");
  });
}
