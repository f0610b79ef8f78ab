import { statSync } from "node:fs";
import { dialectOf } from "../../checks/shell/dialects.js";
import { type FlagTable, type FlagTables, flagTableSchema } from "../../checks/shell/table.js";
import { writeCache } from "../../support/files/write.js";
import { sha256OfJson } from "../../support/hash.js";
import { cachePath, packagePath } from "../../support/paths.js";
import { readCache } from "../files.js";
import { ALLOW_LIST, type HelpCommand, subcommandHelp } from "./allow-list.js";
import { buildTable } from "./build.js";
import { readHelp, readPages, type Sources } from "./documents.js";
import { findSystemProgram, outputOf } from "./help.js";
import { indexManPages, type ManIndex, subpagesOf } from "./man.js";
import { borrowedPages } from "./unlisted.js";

const COMMAND_NAME = /^\w[\w.+-]{0,63}(?: \w[\w-]{0,63})*$/;
/** The code that makes a table is among its sources, so that a new release reads the documents again. */
const READERS = [
  "build",
  "documents",
  "executable",
  "options",
  "roff",
  "unlisted",
  "../../checks/shell/dialects",
].map((name) => packagePath("dist/machine/flags", `${name}.js`));

/** This machine's tables. Each is made when first asked for, and kept until its program changes. */
export function machineTables(): FlagTables {
  const tables = new Map<string, FlagTable | undefined>();
  const outputs = new Map<string, string | undefined>();
  let pages: ManIndex | undefined;

  function get(command: string): FlagTable | undefined {
    if (!tables.has(command) && COMMAND_NAME.test(command)) {
      pages ??= indexManPages();
      const sources = sourcesOf(command, ALLOW_LIST.get(command) ?? listedHelp(command), pages);
      tables.set(command, sources && cachedTable(sources, askOnce));
    }
    return tables.get(command);
  }

  /** An answer only chooses among the subcommands that the program itself has named. */
  function listedHelp(command: string): HelpCommand | undefined {
    const [, parent = "", name = ""] = /^(.+) (\S+)$/.exec(command) ?? [];
    const help = subcommandHelp(command);
    const isPlugin = dialectOf(parent).plugins?.test(name);
    return help && !isPlugin && get(parent)?.subcommands.includes(name) ? help : undefined;
  }

  /** Every subcommand asks for the same version, and some programs take half a second to start. */
  function askOnce(path: string, args: readonly string[]): string | undefined {
    const key = [path, ...args].join(" ");
    outputs.set(key, outputs.get(key) ?? outputOf(path, args));
    return outputs.get(key);
  }

  return { get };
}

function cachedTable(sources: Sources, ask: typeof outputOf): FlagTable | undefined {
  const files = [...READERS, ...sources.pages, sources.executable ?? [], sources.help?.plugins ?? []].flat();
  const stamps = files
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((s) => [s?.size, s?.mtimeMs]);
  const path = cachePath("flags", `${sha256OfJson([sources, stamps])}.json`);
  const cached = readCache(path, flagTableSchema);
  if (cached) return cached;
  const pages = readPages(sources);
  const help = readHelp(sources, ask);
  if (help === "unfinished")
    return pages.length > 0 ? { ...buildTable(sources, pages, undefined), complete: false } : undefined;
  if (pages.length === 0 && !help) return undefined;
  const table = buildTable(sources, pages, help);
  writeCache(path, JSON.stringify(table));
  return table;
}

function sourcesOf(command: string, help: HelpCommand | undefined, index: ManIndex): Sources | undefined {
  // The page of `git log` is git-log, and that of `gcloud auth` is gcloud_auth.
  const names = ["-", "_"].map((joint) => command.replaceAll(" ", joint));
  const page = names.find((name) => index.has(name)) ?? command.replaceAll(" ", "-");
  const own = (help?.pages ?? [page]).flatMap((name) => index.get(name) ?? []);
  if (!help && own.length === 0) return undefined;
  const borrowed = own.length > 0 ? borrowedPages(command).flatMap((name) => index.get(name) ?? []) : [];
  const program = help?.program ?? (command.includes(" ") ? undefined : command);
  const executable = program && findSystemProgram(program);
  return { command, pages: [...own, ...borrowed], subpages: subpagesOf(page, index), executable, help };
}
