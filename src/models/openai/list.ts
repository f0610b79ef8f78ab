import { z } from "zod";
import type { Call, HttpClient } from "../http/client.js";
import { swapMetaSchema } from "../llama-swap/entries.js";

const entrySchema = z.object({
  id: z.string(),
  owned_by: z.string().nullish(),
  root: z.string().nullish(),
  max_model_len: z.number().nullish(),
  meta: z
    .object({
      n_ctx: z.number().optional(),
      size: z.number().optional(),
      llamaswap: swapMetaSchema.optional(),
    })
    .nullish(),
});

export const modelListSchema = z.object({ data: z.array(entrySchema) });

export type ListedModel = z.infer<typeof entrySchema>;

export async function listModels(client: HttpClient, call: Call): Promise<ListedModel[]> {
  return (await client.json("/v1/models", modelListSchema, call)).data;
}
