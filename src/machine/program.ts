import { execFile } from "node:child_process";

const TIME_LIMIT_MS = 5000;

/** What a system tool prints, or null when it is missing, fails or hangs. */
export function outputOf(program: string, args: readonly string[]): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(
      program,
      args,
      { timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 24, windowsHide: true },
      (error, stdout) => resolve(error ? null : stdout),
    );
  });
}
