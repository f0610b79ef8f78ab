import type { Header } from "../records/header.js";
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
