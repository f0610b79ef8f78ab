import { execFile } from "node:child_process";

const OPTIONS = { timeout: 5000, maxBuffer: 2 ** 24, windowsHide: true };

/** What a system tool prints, or null when it is missing, fails or hangs. */
export function outputOf(program: string, args: readonly string[]): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(program, args, OPTIONS, (error, stdout) => resolve(error ? null : stdout));
  });
}
