import type { Socket } from "../local-host.js";

export interface Process {
  pid: number;
  parent: number;
  command: string;
}

export interface Usage {
  residentMb: number;
  /** The kernel's own peak since the process started, where it keeps one. */
  highWaterMb: number | null;
  /** Pages read back from disk since the process started. */
  majorFaults: number | null;
}

export interface Pressure {
  freeMb: number | null;
  /** Since the machine started. */
  swappedOutMb: number | null;
}

/** What an operating system tells about processes and memory. */
export interface System {
  /** A caveat that belongs beside every resident figure from this system. */
  caveat: string | null;
  processes(): Promise<Process[]>;
  listener(socket: Socket): Promise<number | null>;
  /** A process's working folder; null where it is hidden. */
  folder(pid: number): Promise<string | null>;
  /** A variable of a process's environment; null where it is unset or hidden. */
  variable(pid: number, name: string): Promise<string | null>;
  /** A second measure of these processes, in MB, which counts what their resident size leaves out. It is slow. */
  footprint?(pids: readonly number[]): Promise<number | null>;
  /** The sum over these processes; null if any of them has gone. */
  usage(pids: readonly number[]): Promise<Usage | null>;
  pressure(): Promise<Pressure>;
}

/** Begins the note beside a figure that leaves some of the model's memory out. */
export const LOWER_BOUND = "A lower bound";

export function numberAfter(label: RegExp, text: string | null | undefined): number | null {
  const digits = text?.match(label)?.[1];
  return digits === undefined ? null : Number(digits);
}
