import { sum } from "../support/collections.js";
import { amdMemoryOf, listAmdGpus } from "./amd.js";
import { outputOf } from "./program.js";

export interface Gpu {
  name: string;
  memory_mb: number | null;
  free_mb: number | null;
}

/** What a processor's built-in graphics have set aside, unless the user gave them more. */
const BUILT_IN_MB = 2048;

/** The cards on which a model can be expected to run. */
export async function listGpus(): Promise<Gpu[]> {
  const amd = (await listAmdGpus()).filter(({ memory_mb }) => (memory_mb ?? 0) > BUILT_IN_MB);
  return [...(await listNvidiaGpus()), ...amd];
}

/** Built-in graphics count here, since they can borrow the machine's memory for a model. */
export async function hasAnyGpu(): Promise<boolean> {
  return (await listAmdGpus()).length > 0 || (await listNvidiaGpus()).length > 0;
}

/** GPU memory held by these processes; null when no driver attributes any to them, as in WSL. */
export async function gpuMemoryOf(pids: readonly number[]): Promise<number | null> {
  const [nvidia, amd] = await Promise.all([nvidiaMemoryOf(pids), amdMemoryOf(pids)]);
  return nvidia === null ? amd : nvidia + (amd ?? 0);
}

/** None where `nvidia-smi` is missing. */
export async function listNvidiaGpus(): Promise<Gpu[]> {
  const rows = (await query("--query-gpu=memory.total,memory.free,name")) ?? [];
  return rows.map(([total, free, ...name]) => ({
    name: name.join(", "),
    memory_mb: megabytes(total),
    free_mb: megabytes(free),
  }));
}

async function nvidiaMemoryOf(pids: readonly number[]): Promise<number | null> {
  const rows = (await query("--query-compute-apps=pid,used_memory")) ?? [];
  const used = rows.filter(([pid]) => pids.includes(Number(pid))).map(([, amount]) => megabytes(amount));
  return used.length > 0 && used.every((amount) => amount !== null) ? sum(used) : null;
}

async function query(what: string): Promise<string[][] | undefined> {
  const output = await outputOf("nvidia-smi", [what, "--format=csv,noheader,nounits"]);
  // A line without a comma is a warning, such as that a card's infoROM is corrupted.
  return output?.match(/^.*,.*/gm)?.map((row) => row.split(",").map((cell) => cell.trim()));
}

/** An unknown amount is printed as "[N/A]". */
function megabytes(cell: string | undefined): number | null {
  return cell && /^\d+$/.test(cell) ? Number(cell) : null;
}
