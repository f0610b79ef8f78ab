import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 50;

/** Throws the signal's own reason, where Node's timer would wrap it in another error. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Asks until the answer is yes. False if the time runs out first. */
export async function waitUntil(
  isSo: () => Promise<boolean>,
  seconds: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await isSo())) {
    if (performance.now() > deadline) return false;
    await pause(POLL_MS, signal);
  }
  return true;
}
