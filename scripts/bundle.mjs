// Joins the compiled modules into the few files in dist/bundle/, from which the command and the library start.
// Node takes longer to find and link some hundreds of small modules than to run a short suite.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "dist");
/** As deep as dist/support/, because `packagePath` counts folders upwards from its own file. */
const OUT = join(DIST, "bundle");
/** What a run of the gate loads. Every other package is imported from node_modules when it is needed. */
const BUNDLED = [
  "@exodus/bytes",
  "cli-progress",
  "cli-table3",
  "commander",
  "eventsource-parser",
  "fastest-levenshtein",
  "papaparse",
  "unbash",
  "yaml",
  "zod",
];
const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** @param {string} id @param {string | undefined} importer @param {boolean} isResolved @returns {boolean} */
function isExternal(id, importer, isResolved) {
  if (isResolved || !importer?.startsWith(DIST) || id.startsWith(".")) return false;
  return !BUNDLED.some((name) => id === name || id.startsWith(`${name}/`));
}

/** @param {string} folder @returns {string} */
function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to go with its code.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

const { output } = await build({
  cwd: ROOT,
  // One build for both, so that they share one copy of each class.
  input: { index: "./dist/index.js", program: "./dist/cli/program.js" },
  platform: "node",
  external: isExternal,
  plugins: [
    {
      // The object `z` holds all of zod, with its messages in fifty languages. A namespace keeps what is used.
      name: "zod-namespace",
      transform: {
        filter: { code: 'import { z } from "zod"' },
        handler: (code) => code.replace('import { z } from "zod"', 'import * as z from "zod"'),
      },
    },
  ],
  output: {
    dir: OUT,
    cleanDir: true,
    comments: { legal: true, jsdoc: false, annotation: false },
    // Each group takes in what its modules import, so that `run` reads few files.
    codeSplitting: {
      groups: [
        { name: "gate", test: /dist[\\/]api[\\/]run\.js$/, priority: 1 },
        { name: "command", test: /dist[\\/]cli[\\/]commands[\\/]run\.js$/ },
      ],
    },
  },
});

const modules = output.flatMap(({ moduleIds = [] }) => moduleIds).filter((id) => !id.startsWith(DIST));
const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
const notices = [...folders].sort().map(noticeOf);
writeFileSync(join(OUT, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
