import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";

/** The instructions that decide which number type is the fastest. A virtual processor's name often says less. */
const TELLING = ["avx2", "avx512f", "avx512_bf16", "amx_bf16", "bf16", "i8mm"];

/** @returns {string} What a figure was measured on. */
export function describeMachine() {
  const words = existsSync("/proc/cpuinfo") ? readFileSync("/proc/cpuinfo", "utf8").split(/\s+/) : [];
  const instructions = TELLING.filter((name) => words.includes(name)).join(", ");
  const processor = instructions ? `${cpus()[0]?.model} (${instructions})` : cpus()[0]?.model;
  return `${processor}, ${availableParallelism()} cores, Node ${process.version}`;
}
