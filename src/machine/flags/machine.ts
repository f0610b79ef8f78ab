import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type FlagTable, type FlagTables, flagTableSchema } from "../../checks/shell/table.js";
import { replaceFile } from "../../support/files/stored.js";
import { sha256OfJson } from "../../support/hash.js";
import { cachePath } from "../../support/paths.js";
import { ALLOW_LIST } from "./allow-list.js";
import { buildTable } from "./build.js";
import { readHelp, readPages, type Sources } from "./documents.js";
import { findSystemProgram } from "./help.js";
import { indexManPages, type ManIndex } from "./man.js";

const COMMAND_NAME = /^\w[\w.+-]{0,63}(?: \w[\w-]{0,63})*$/;
/** The code that makes a table is among its sources, so that a new release reads the documents again. */
const READERS = ["build", "documents", "options", "roff", "unlisted"].map(
  (name) => new URL(`${name}.js`, import.meta.url),
);

/** This machine's tables. Each is made when first asked for, and kept until its program changes. */
export function machineTables(): FlagTables {
  const tables = new Map<string, FlagTable | undefined>();
  let pages: ManIndex | undefined;
  return {
    get(command): FlagTable | undefined {
      if (!tables.has(command) && COMMAND_NAME.test(command)) {
        pages ??= indexManPages();
        tables.set(command, cachedTable(command, pages));
      }
      return tables.get(command);
    },
  };
}

function cachedTable(command: string, index: ManIndex): FlagTable | undefined {
  const sources = sourcesOf(command, index);
  if (!sources) return undefined;
  const files = [...READERS, ...sources.pages, sources.executable ?? [], sources.help?.plugins ?? []].flat();
  const stamps = files
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((s) => [s?.size, s?.mtimeMs]);
  const path = cachePath("flags", `${sha256OfJson([sources, stamps])}.json`);
  const cached = readCache(path);
  if (cached) return cached;
  const pages = readPages(sources);
  const help = readHelp(sources);
  if (help === "unfinished")
    return pages.length > 0 ? { ...buildTable(sources, pages, undefined), complete: false } : undefined;
  if (pages.length === 0 && !help) return undefined;
  const table = buildTable(sources, pages, help);
  writeCache(path, table);
  return table;
}

function sourcesOf(command: string, index: ManIndex): Sources | undefined {
  const help = ALLOW_LIST.get(command);
  const page = command.replaceAll(" ", "-");
  const pages = (help?.pages ?? [page]).flatMap((name) => index.get(name) ?? []);
  if (!help && pages.length === 0) return undefined;
  const subpages = [...index.keys()].filter((name) => name.startsWith(`${page}-`));
  const executable = help && findSystemProgram(help.program);
  return { command, pages, subpages: subpages.map((name) => name.slice(page.length + 1)), executable, help };
}

function readCache(path: string): FlagTable | undefined {
  try {
    return flagTableSchema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}

function writeCache(path: string, table: FlagTable): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, JSON.stringify(table));
  } catch {
    // With a read-only cache the table is only made again next time.
  }
}
