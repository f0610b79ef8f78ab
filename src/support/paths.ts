import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A path inside the installed package, such as `suites/starter`. */
export function packagePath(...parts: string[]): string {
  return join(fileURLToPath(new URL("../..", import.meta.url)), ...parts);
}

/** A path inside swapgate's cache. Everything there can be deleted and will be made again. */
export function cachePath(...parts: string[]): string {
  const { SWAPGATE_CACHE, XDG_CACHE_HOME } = process.env;
  return join(SWAPGATE_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "swapgate"), ...parts);
}
