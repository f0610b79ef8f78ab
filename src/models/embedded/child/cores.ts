import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

const CPU_QUOTA = "/sys/fs/cgroup/cpu.max";

/** llama.cpp runs a hundred times slower with more threads than cores, and Node 20 ignores a container's quota. */
export function usableCores(physical: number): number {
  const [quota, period] = existsSync(CPU_QUOTA) ? readFileSync(CPU_QUOTA, "utf8").split(" ") : [];
  const share = Number(quota) / Number(period) || Infinity;
  return Math.max(1, Math.min(physical, availableParallelism(), Math.floor(share)));
}
