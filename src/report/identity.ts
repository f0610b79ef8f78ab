import type { Header } from "../records/header.js";
import { type Fact, facts } from "./blocks.js";
import type { Block } from "./document.js";
import { memory } from "./units.js";

/** Such as "ollama 0.24.0". */
export function serverName({ kind, version }: Header["server"]): string {
  return version ? `${kind} ${version}` : kind;
}

/** What was measured and where, as rows for a `facts` block. */
export function identityFacts({ model, server, settings, hardware }: Header): [string, string][] {
  const list = (parts: (string | null | false)[]): string => parts.filter(Boolean).join(", ");
  const gpus = hardware.gpus.map(({ name }) => name);
  return [
    ["Model", list([model.served, model.quantization, model.digest?.slice(0, 19) ?? "digest unknown"])],
    ["Server", serverName(server) + (server.host ? ` at ${server.host}` : "")],
    [
      "Settings",
      list([
        `temperature ${settings.temperature}`,
        `seed ${settings.seed}`,
        `context ${settings.context ?? "unknown"}`,
        `up to ${settings.max_tokens} output tokens`,
        settings.think !== "default" && `thinking ${settings.think ?? "unknown"}`,
        !!settings.omit?.length && `left out: ${settings.omit.join(", ")}`,
      ]),
    ],
    ["Machine", list([hardware.cpu, `${hardware.cores} cores`, memory(hardware.memory_mb), ...gpus])],
  ];
}

/** A benchmark's task has generation settings of its own, so of the run's only the context is shown. */
export function benchmarkFacts(header: Header): [string, string][] {
  const { context } = header.settings;
  return [
    ...identityFacts(header).filter(([label]) => label !== "Settings"),
    ["Context", context === null ? "unknown" : `${context} tokens`],
  ];
}

/** The close of a report on one record: its own `rows`, what was measured, and where that is stored. */
export function recordFacts({ header, path }: { header: Header; path: string }, ...rows: Fact[]): Block[] {
  return facts([...rows, ...identityFacts(header), ["Record", path]]);
}

/** Where a benchmark's items came from. */
export function dataOrigin({ origin, revision }: { origin: string; revision: string | null }): string {
  return revision ? `${origin} at ${revision}` : `read from ${origin}`;
}

/** A tuned run says so wherever its model is named. */
export function modelLabel({ model, tuned }: { model: string; tuned: boolean }): string {
  return tuned ? `${model} (tuned)` : model;
}
