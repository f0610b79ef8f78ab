import { MEBIBYTE } from "../../support/limits.js";
import { outputOf } from "../program.js";
import { numberAfter, type Pressure, type Process, type System, type Usage } from "./system.js";

export const macos: System = {
  caveat: "A lower bound: macOS leaves compressed and GPU memory out of a process's resident size.",

  async processes(): Promise<Process[]> {
    const table = (await outputOf("ps", ["-A", "-ww", "-o", "pid=,ppid=,command="])) ?? "";
    return [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: command.trim(),
    }));
  },

  async listener({ port }): Promise<number | null> {
    return numberAfter(/^(\d+)/, await outputOf("lsof", ["-nP", "-t", `-iTCP:${port}`, "-sTCP:LISTEN"]));
  },

  async usage(pids): Promise<Usage | null> {
    const sizesKb = (await outputOf("ps", ["-o", "rss=", "-p", pids.join(",")]))?.match(/\d+/g) ?? [];
    if (sizesKb.length < pids.length) return null;
    const residentMb = sizesKb.map(Number).reduce((sum, size) => sum + size, 0) / 1024;
    return { residentMb, highWaterMb: null, majorFaults: null };
  },

  async pressure(): Promise<Pressure> {
    const stats = await outputOf("vm_stat", []);
    const pageBytes = numberAfter(/page size of (\d+)/, stats);
    if (pageBytes === null) return { freeMb: null, swappedOutMb: null };
    const megabytes = (label: string): number =>
      ((numberAfter(new RegExp(`${label}: +(\\d+)`), stats) ?? 0) * pageBytes) / MEBIBYTE;
    return {
      freeMb: megabytes("Pages free") + megabytes("Pages inactive") + megabytes("Pages speculative"),
      swappedOutMb: megabytes("Swapouts"),
    };
  },
};
