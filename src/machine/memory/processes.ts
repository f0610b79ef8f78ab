import type { Process } from "./system.js";

/** Programs that hold their weights themselves or in their children. */
const MODEL_SERVER = /^(\S+ ){0,2}\S*\b(llama-server|llamafile|koboldcpp|vllm|sglang|mlx_lm)\b/;
/** Programs that pass a port or a command on. They may name the weights, but never hold them. */
const FORWARDER = /^(\S*\/)?(docker|docker-proxy|podman|rootlessport|pasta|slirp4netns|ssh|socat|nginx)\b/;

export function isModelServer({ command }: Process): boolean {
  return MODEL_SERVER.test(command) && !FORWARDER.test(command);
}

export function isForwarder({ command }: Process): boolean {
  return FORWARDER.test(command);
}

export function isLlamaServer({ command }: Process): boolean {
  return /^(\S+ ){0,2}\S*\bllama-server\b/.test(command);
}

/** Whether the command line has this as a whole argument, or as the value of `--option=`. */
export function hasArgument({ command }: Process, argument: string): boolean {
  return [" ", "="].some((before) => `${command} `.includes(`${before}${argument} `));
}

/** A process and all that descend from it, itself first. */
export function familyOf(processes: Process[], root: number | null | undefined): Process[] {
  // Ids are reused while the list is read, so a process can seem to descend from itself.
  const family = new Set(processes.filter(({ pid }) => pid === root));
  for (const member of family) for (const each of processes) if (each.parent === member.pid) family.add(each);
  return [...family];
}

/** Those whose parent is not among them. */
export function topmost(processes: Process[]): Process[] {
  return processes.filter(({ parent }) => !processes.some(({ pid }) => pid === parent));
}
