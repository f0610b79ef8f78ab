import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { sum } from "../support/collections.js";
import { MEBIBYTE } from "../support/limits.js";
import type { Gpu } from "./gpu.js";

const AMD_VENDOR = "0x1002";

/** AMD cards, from the Linux driver's files. */
export async function listAmdGpus(drm = "/sys/class/drm"): Promise<Gpu[]> {
  const gpus = [];
  for (const card of (await namesIn(drm)).filter((name) => /^card\d+$/.test(name))) {
    const fact = (name: string): Promise<string> => textOf(join(drm, card, "device", name));
    if ((await fact("vendor")) !== AMD_VENDOR) continue;
    const total = bytesOf(await fact("mem_info_vram_total"));
    const used = bytesOf(await fact("mem_info_vram_used"));
    gpus.push({
      name: (await fact("product_name")) || `AMD GPU ${await fact("device")}`.trim(),
      memory_mb: megabytes(total),
      free_mb: megabytes(total - used),
    });
  }
  return gpus;
}

/** GPU memory that these processes hold, by the kernel's DRM counters. Null where it shows none. */
export async function amdMemoryOf(pids: readonly number[], proc = "/proc"): Promise<number | null> {
  // Duplicated and inherited descriptors repeat one client's counters.
  const clients = new Map<string, number>();
  for (const folder of pids.map((pid) => join(proc, String(pid), "fdinfo"))) {
    for (const descriptor of await namesIn(folder)) {
      const info = await textOf(join(folder, descriptor));
      const field = (name: string): string | undefined =>
        new RegExp(`^drm-${name}:\\s*(.*)$`, "m").exec(info)?.[1];
      // Older kernels write "memory" for "resident".
      const amounts = ["vram", "gtt"].flatMap(
        (pool) => field(`resident-${pool}`) ?? field(`memory-${pool}`) ?? [],
      );
      if (amounts.length > 0)
        clients.set(`${field("pdev")} ${field("client-id")}`, sum(amounts.map(bytesOf)));
    }
  }
  return clients.size > 0 ? megabytes(sum([...clients.values()])) : null;
}

/** NaN where the text is no amount. */
function bytesOf(amount: string): number {
  const [, count, unit] = /^(\d+)(?: ([KM])iB)?$/.exec(amount) ?? [];
  return Number(count) * (unit === "M" ? MEBIBYTE : unit === "K" ? 1024 : 1);
}

function megabytes(bytes: number): number | null {
  return bytes >= 0 ? Math.round(bytes / MEBIBYTE) : null;
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

async function textOf(path: string): Promise<string> {
  return (await readFile(path, "utf8").catch(() => "")).trim();
}
