import { isLlamaServer } from "./processes.js";
import type { Process, System } from "./system.js";

const VARIABLE = "LLAMA_ARG_CACHE_RAM";
const GROWS = "which grows with earlier requests";

/** What to say beside a figure that earlier requests can have raised, whatever the model needs. */
export async function promptCacheNote(system: System, holders: readonly Process[]): Promise<string | null> {
  if (holders.some(({ command }) => command.includes(" --mlx-engine")))
    return `It includes Ollama's prompt cache, ${GROWS} by up to 8 GB.`;
  for (const { pid, command } of holders.filter(isLlamaServer)) {
    const size =
      / (?:-cram|--cache-ram)[ =](\S+)/.exec(command)?.[1] ?? (await system.variable(pid, VARIABLE));
    if (size === "0") continue;
    return `It may include llama-server's prompt cache, ${GROWS}. ${VARIABLE}=0 on the server turns that off.`;
  }
  return null;
}
