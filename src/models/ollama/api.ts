import { z } from "zod";
import type { Call, HttpClient } from "../http/client.js";

const tagsSchema = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        digest: z.string().optional(),
        size: z.number().optional(),
        remote_host: z.string().optional(),
      }),
    )
    .nullable(),
});

const showSchema = z.object({
  modelfile: z.string().default(""),
  template: z.string().default(""),
  parameters: z.string().default(""),
  capabilities: z.array(z.string()).optional(),
  details: z.object({ quantization_level: z.string().optional() }).optional(),
});

const runningSchema = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        size: z.number().optional(),
        size_vram: z.number().optional(),
        context_length: z.number().optional(),
      }),
    )
    .nullable(),
});

export type InstalledModel = NonNullable<z.infer<typeof tagsSchema>["models"]>[number];
export type ModelDetails = z.infer<typeof showSchema>;
export type RunningModel = NonNullable<z.infer<typeof runningSchema>["models"]>[number];

/** What is learnt of a model when it is opened. */
export interface OllamaFacts {
  /** As the user named it. */
  name: string;
  version: string;
  installed: InstalledModel;
  details: ModelDetails;
  isLocal: boolean;
  threads: number | undefined;
}

export async function listInstalled(client: HttpClient, call: Call): Promise<InstalledModel[]> {
  return (await client.json("/api/tags", tagsSchema, call)).models ?? [];
}

export async function listRunning(client: HttpClient): Promise<RunningModel[]> {
  return (await client.json("/api/ps", runningSchema)).models ?? [];
}

export function showModel(client: HttpClient, model: string, signal?: AbortSignal): Promise<ModelDetails> {
  return client.json("/api/show", showSchema, { body: { model }, signal });
}

/** The weights file on the server, named by its SHA-256. Models that are not GGUF have none. */
export function blobPathOf({ modelfile }: ModelDetails): string | null {
  return /^FROM (.*sha256-[\da-f]{64})\s*$/m.exec(modelfile)?.[1] ?? null;
}
