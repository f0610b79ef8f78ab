import { sum } from "../../support/collections.js";
import { MEBIBYTE } from "../../support/limits.js";
import { outputOf } from "../program.js";
import { LOWER_BOUND, numberAfter, type Pressure, type Process, type System, type Usage } from "./system.js";

const UNITS = "BKMGT";

export const macos: System = {
  caveat: `${LOWER_BOUND}: macOS leaves GPU memory out of a process's resident size, and mapped weights out of its footprint. This is the larger of the two.`,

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

  async folder(pid): Promise<string | null> {
    return (
      (await outputOf("lsof", ["-a", "-p", String(pid), "-d", "cwd", "-Fn"]))?.match(/^n(.+)$/m)?.[1] ?? null
    );
  },

  async variable(pid, name): Promise<string | null> {
    const words = (await outputOf("ps", ["-E", "-ww", "-o", "command=", "-p", String(pid)]))?.split(/\s/);
    return words?.findLast((word) => word.startsWith(`${name}=`))?.slice(name.length + 1) ?? null;
  },

  async footprint(pids): Promise<number | null> {
    const sizes = (await Promise.all(pids.map(footprintOf))).filter((size) => size !== null);
    return sizes.length > 0 ? sum(sizes) : null;
  },

  async usage(pids): Promise<Usage | null> {
    const sizesKb = (await outputOf("ps", ["-o", "rss=", "-p", pids.join(",")]))?.match(/\d+/g) ?? [];
    if (sizesKb.length < pids.length) return null;
    const residentMb = sum(sizesKb.map(Number)) / 1024;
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

/** `footprint` may not read another user's process, and `top`, which may, is slower. */
async function footprintOf(pid: number): Promise<number | null> {
  const [, amount, unit = ""] =
    (await outputOf("footprint", [String(pid)]))?.match(/footprint: +([\d.]+) ?([BKMGT])/i) ??
    (await outputOf("top", ["-l", "1", "-stats", "pid,mem", "-pid", String(pid)]))?.match(
      new RegExp(`^ *${pid}\\*? +([\\d.]+)([BKMGT])`, "m"),
    ) ??
    [];
  return amount ? (Number(amount) * 1024 ** UNITS.indexOf(unit.toUpperCase())) / MEBIBYTE : null;
}
