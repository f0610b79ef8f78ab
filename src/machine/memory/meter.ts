import { freemem } from "node:os";
import { z } from "zod";
import { highest, lowest, rounded } from "../../stats/percentile.js";
import { MEBIBYTE } from "../../support/limits.js";
import { gpuMemoryOf, hasAnyGpu } from "../gpu.js";
import { type Located, locateModel, type Whereabouts } from "./locate.js";
import { promptCacheNote } from "./prompt-cache.js";
import { LOWER_BOUND, type Pressure, type Usage } from "./system.js";
import { thisSystem } from "./systems.js";

export const memoryReadingSchema = z.object({
  peak_memory_mb: z.number().nullable(),
  /** Why resident memory is null, or what to know about its value. */
  memory_note: z.string().nullable(),
  min_free_memory_mb: z.number().nullable(),
  gpu_memory_mb: z.number().nullable(),
  /** Signs of swapping or heavy paging, in words. */
  paging: z.string().nullable(),
});

export type MemoryReading = z.infer<typeof memoryReadingSchema>;

/** Whether the model may hold more than was seen. The note says so, in records of every version. */
export function isLowerBound({ memory_note }: Pick<MemoryReading, "memory_note">): boolean {
  return memory_note?.startsWith(LOWER_BOUND) ?? false;
}

interface Sample extends Pressure {
  usage: Usage | null;
}

/** Amounts that are read by running a program, and so less often. */
interface SlowSample {
  gpuMb: number | null;
  footprintMb: number | null;
}

interface Conditions {
  /** False where the port may be a tunnel, since this machine's memory then says nothing. */
  onThisMachine: boolean;
  hasGpu: boolean;
  /** The server's own figure, for a GPU that does not show this process. */
  reportedGpuMb: number | null;
  note: string | null;
}

/** macOS is read through `ps` and `vm_stat`, which cost far more than reading /proc. */
const SAMPLE_MS = process.platform === "linux" ? 50 : 250;
const SLOW_SAMPLE_MS = 1000;
/** Requests shorter than this share a sample. */
const FRESH_MS = 10;
const HEAVY_SWAP_MB = 64;
const HEAVY_FAULTS = 1000;

/** Watches the memory of the processes that serve one loaded model. Open a new one after each load. */
export class MemoryMeter {
  /** Why resident memory cannot be measured; null when it can. */
  readonly unmeasurable: string | null;
  readonly #system = thisSystem();
  readonly #pids: number[];
  readonly #conditions: Conditions;
  #latest: { at: number; sample: Promise<Sample> } | undefined;

  private constructor(located: Located, conditions: Conditions) {
    this.#pids = "holders" in located ? located.holders.map(({ pid }) => pid) : [];
    this.unmeasurable = "reason" in located ? located.reason : null;
    this.#conditions = conditions;
  }

  static async open(where: Whereabouts): Promise<MemoryMeter> {
    const system = thisSystem();
    const located = system
      ? await locateModel(system, where)
      : { reason: "Resident memory is measured on Linux and macOS only." };
    const isSeen = system !== undefined && "holders" in located;
    const notes = isSeen ? [system.caveat, await promptCacheNote(system, located.holders)] : [];
    const { gpuShare, reportedMb } = where.placement ?? {};
    return new MemoryMeter(located, {
      onThisMachine: isSeen || where.host === null,
      hasGpu: isSeen && (await hasAnyGpu()),
      reportedGpuMb: gpuShare && reportedMb ? Math.round(gpuShare * reportedMb) : null,
      note: notes.filter(Boolean).join(" ") || null,
    });
  }

  async during<T>(work: () => Promise<T>): Promise<{ value: T; memory: MemoryReading }> {
    const samples = [await this.#sample()];
    const slowSamples: Promise<SlowSample>[] = [];
    const timers = [
      setInterval(async () => samples.push(await this.#sample()), SAMPLE_MS),
      setInterval(() => slowSamples.push(this.#sampleSlowly()), SLOW_SAMPLE_MS),
    ];
    const value = await work().finally(() => timers.forEach(clearInterval));
    slowSamples.push(this.#sampleSlowly());
    samples.push(await this.#sample());
    return { value, memory: this.#read(samples, await Promise.all(slowSamples)) };
  }

  async #sampleSlowly(): Promise<SlowSample> {
    return {
      gpuMb: this.#conditions.hasGpu ? await gpuMemoryOf(this.#pids) : null,
      footprintMb: (await this.#system?.footprint?.(this.#pids)) ?? null,
    };
  }

  #sample(): Promise<Sample> {
    const now = performance.now();
    if (!this.#latest || now - this.#latest.at > FRESH_MS)
      this.#latest = { at: now, sample: this.#takeSample() };
    return this.#latest.sample;
  }

  async #takeSample(): Promise<Sample> {
    if (!this.#conditions.onThisMachine) return { usage: null, freeMb: null, swappedOutMb: null };
    if (!this.#system) return { usage: null, freeMb: freemem() / MEBIBYTE, swappedOutMb: null };
    const [usage, pressure] = await Promise.all([this.#system.usage(this.#pids), this.#system.pressure()]);
    return { usage, ...pressure };
  }

  #read(samples: Sample[], slowSamples: SlowSample[]): MemoryReading {
    const { hasGpu, reportedGpuMb, note } = this.#conditions;
    const residentMb = peakOf(samples);
    const peakMb = residentMb && highest([residentMb, ...slowSamples.map(({ footprintMb }) => footprintMb)]);
    const countedGpuMb = highest(slowSamples.map(({ gpuMb }) => gpuMb));
    const isReported = hasGpu && countedGpuMb === null && reportedGpuMb !== null;
    const notes = [note, isReported && "GPU memory is the server's own figure."].filter(Boolean);
    const gone = "The model's process ended while it was being measured.";
    return {
      peak_memory_mb: rounded(peakMb),
      memory_note: this.unmeasurable ?? (peakMb === null ? gone : notes.join(" ") || null),
      min_free_memory_mb: rounded(lowest(samples.map(({ freeMb }) => freeMb)), 0),
      gpu_memory_mb: isReported ? reportedGpuMb : countedGpuMb,
      paging: describePaging(samples),
    };
  }
}

function peakOf(samples: Sample[]): number | null {
  if (samples.some(({ usage }) => usage === null)) return null;
  // If the kernel's mark rose meanwhile, it caught the true peak, even one between two samples.
  const markRose = growth(samples, ({ usage }) => usage?.highWaterMb) > 0;
  const mark = markRose ? (samples.at(-1)?.usage?.highWaterMb ?? null) : null;
  return highest([mark, ...samples.map(({ usage }) => usage?.residentMb ?? null)]);
}

function describePaging(samples: Sample[]): string | null {
  const swappedMb = growth(samples, ({ swappedOutMb }) => swappedOutMb);
  if (swappedMb >= HEAVY_SWAP_MB) return `The machine swapped out ${Math.round(swappedMb)} MB.`;
  const faults = growth(samples, ({ usage }) => usage?.majorFaults);
  return faults >= HEAVY_FAULTS ? `The model's memory was read back from disk ${faults} times.` : null;
}

function growth(samples: Sample[], counter: (sample: Sample) => number | null | undefined): number {
  const counts = samples.map(counter).filter((count) => typeof count === "number");
  return (counts.at(-1) ?? 0) - (counts[0] ?? 0);
}
