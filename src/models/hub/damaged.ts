import { lstatSync, realpathSync } from "node:fs";

/** What to do about a model file that cannot be read. The cache would hand out the same file again. */
export function damagedRemedy(path: string): string {
  if (!/[/\\]models--[^/\\]+[/\\](snapshots|swapgate)[/\\]/.test(path)) return "Download it again.";
  // A downloaded file is a link, which would be made again from the damaged file that it leads to.
  const file = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? realpathSync(path) : path;
  return `Delete ${file}, and run the same command to get it again.`;
}
