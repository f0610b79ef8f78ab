import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";

const { resolve } = createRequire(import.meta.url);

export const vega = loadSingleFile<typeof import("vega")>("vega");
export const vegaLite = loadSingleFile<typeof import("vega-lite")>("vega-lite");

/**
 * Importing Vega reads some 500 modules, which takes longer than the rest of a report. Both packages also
 * publish one-file builds, but in a form that Node will not import from a package of ES modules.
 */
function loadSingleFile<Exports>(name: string): Exports {
  const filename = join(dirname(resolve(name)), `${name}.min.js`);
  const exports = {};
  const run = compileFunction(readFileSync(filename, "utf8"), ["exports", "module", "require"], { filename });
  run(exports, {}, () => vega);
  return exports as Exports;
}
