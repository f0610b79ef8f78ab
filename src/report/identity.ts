import type { Header } from "../records/header.js";
import { memory } from "./units.js";

/** What was measured and where, as rows for a `facts` block. */
export function identityFacts({ model, server, settings, hardware }: Header): [string, string][] {
  const list = (parts: (string | null | false)[]): string => parts.filter(Boolean).join(", ");
  const gpus = hardware.gpus.map(({ name }) => name);
  return [
    ["Model", list([model.served, model.quantization, model.digest?.slice(0, 19) ?? "digest unknown"])],
    ["Server", [server.kind, server.version, server.host && `at ${server.host}`].filter(Boolean).join(" ")],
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
