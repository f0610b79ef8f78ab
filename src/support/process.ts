import { codeOf } from "./errors.js";

/** Whether a process has this id. One of another user refuses the signal, and counts as running. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
