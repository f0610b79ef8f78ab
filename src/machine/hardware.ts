import os from "node:os";
import { z } from "zod";
import { sha256OfJson } from "../support/hash.js";
import { MEBIBYTE } from "../support/limits.js";
import { listAmdGpus } from "./amd.js";
import { type Gpu, listNvidiaGpus } from "./gpu.js";

export const hardwareSchema = z.object({
  /** The same for two runs on one machine. */
  id: z.string(),
  os: z.string(),
  arch: z.string(),
  cpu: z.string().nullable(),
  cores: z.number(),
  memory_mb: z.number(),
  gpus: z.array(z.object({ name: z.string(), memory_mb: z.number().nullable() })),
});

export type Hardware = z.infer<typeof hardwareSchema>;

export async function describeHardware(): Promise<Hardware> {
  const described = (gpus: Gpu[]): Hardware["gpus"] =>
    gpus.map(({ name, memory_mb }) => ({ name, memory_mb }));
  const parts = {
    os: os.platform(),
    arch: os.arch(),
    cpu: os.cpus()[0]?.model.trim() ?? null,
    cores: os.availableParallelism(),
    gpus: described(await listNvidiaGpus()),
  };
  const memory_mb = Math.round(os.totalmem() / MEBIBYTE);
  // The kernel's total moves by a few megabytes from one boot to the next, and containers change host name.
  const id = sha256OfJson({ ...parts, gigabytes: Math.round(memory_mb / 1024) }).slice(0, 16);
  // AMD cards stay out of the id, which stored runs were given without them.
  return { id, ...parts, gpus: [...parts.gpus, ...described(await listAmdGpus())], memory_mb };
}
