import { isSameJson, type JsonObject } from "../support/json.js";
import type { Header } from "./header.js";

/** What a record and a model that has not yet run can both tell of themselves. */
export type Served = Pick<Header, "model" | "server" | "threads" | "invocation">;

/** Older records call these servers "openai-compatible", and they are asked now as they were then. */
const ONCE_UNNAMED = ["vllm", "mlx-lm"];

/** Null is the backend's own choice. Undefined is unknown: older records hold only what was typed. */
export function threadsOf({ threads, invocation }: Served): number | null | undefined {
  const typed = invocation?.options.threads;
  return threads === undefined && typeof typed === "number" ? typed : threads;
}

/** What served the answers, apart from the weights and the template, by a name to show. */
export function servingOf(served: Served): JsonObject {
  const { kind, version } = served.server;
  return {
    "model's adapters or parameters": served.model.additions_hash,
    server: { kind: ONCE_UNNAMED.includes(kind) ? "openai-compatible" : kind, version },
    "number of threads": threadsOf(served),
  };
}

/** All that must be the same for a record of any kind to be resumed. */
export function identityOf(header: Header): JsonObject {
  const { served, digest, quantization, template_hash } = header.model;
  return {
    model: { served, digest, quantization, template_hash },
    ...servingOf(header),
    settings: header.settings,
    machine: header.hardware.id,
  };
}

/** The names of the parts that are known on both sides, and differ. */
export function changedParts(before: JsonObject, after: JsonObject): string[] {
  return Object.keys(after).filter(
    (part) =>
      before[part] !== undefined && after[part] !== undefined && !isSameJson(before[part], after[part]),
  );
}
