import { InputError } from "../../support/errors.js";
import { localSocket } from "../local-host.js";
import { outputOf } from "../program.js";
import { familyOf, hasArgument, isForwarder, isLlamaServer, isModelServer } from "./processes.js";
import { numberAfter, type Process, type System } from "./system.js";

/** The process that the user has named as serving the model. */
export interface ProcessChoice {
  pid?: number;
  container?: string;
}

export interface Whereabouts extends ProcessChoice {
  host: string | null;
  weightsPath: string | null;
  /** The server's name for the model, which is all that Ollama's MLX engine shows of it. */
  served?: string;
  /** What the server says of the model, for a GPU whose own counters cannot be read. */
  placement?: { gpuShare: number | null; reportedMb: number | null };
}

export type Located = { holders: Process[] } | { reason: string };

const HOW_TO_NAME = "Name the model's process with --pid or --container.";

/**
 * The processes that hold the model. Whatever owns the port may be Docker's proxy, nginx or a tunnel, so it
 * counts only if it, or a child, visibly is the model.
 */
export async function locateModel(system: System, where: Whereabouts): Promise<Located> {
  const chosen = where.container === undefined ? where.pid : await containerPid(where.container);
  const socket = chosen === undefined && where.host !== null ? await localSocket(where.host) : null;
  if (chosen === undefined && !socket) return { reason: "The server is on another machine." };
  if (where.container !== undefined && process.platform !== "linux") {
    return { reason: "Containers run inside a virtual machine here, where their memory cannot be read." };
  }

  const root = socket ? await system.listener(socket) : chosen;
  const family = familyOf(await system.processes(), root);
  const [head] = family;
  if (!head && chosen !== undefined)
    throw new InputError(
      `There is no process ${chosen}.`,
      "Check --pid. For Ollama, give the process of `ollama serve`: its runners end at each unload.",
    );
  if (!head) return { reason: `No process here is seen to own port ${socket?.port}. ${HOW_TO_NAME}` };

  const holders = family.filter((member) => holdsModel(member, where));
  if (holders.length > 0) return { holders };
  const servesSeveral = family.filter(isLlamaServer).length > 1;
  if (!socket || (isModelServer(head) && !servesSeveral)) return { holders: family };
  const program = head.command.split(" ")[0]?.replace(/^.*\//, "");
  return {
    reason: `Port ${socket.port} belongs to ${program}, which is not seen to hold the model. ${HOW_TO_NAME}`,
  };
}

function holdsModel(member: Process, { weightsPath, served }: Whereabouts): boolean {
  if (isForwarder(member)) return false;
  if (!hasArgument(member, "--mlx-engine")) return weightsPath !== null && hasArgument(member, weightsPath);
  const names = served === undefined ? [] : [served, served.replace(/:latest$/, "")];
  return names.some((name) => hasArgument(member, `--model ${name}`));
}

async function containerPid(name: string): Promise<number> {
  for (const engine of ["docker", "podman"]) {
    const output = await outputOf(engine, ["inspect", "--format", "{{.State.Pid}}", "--", name]);
    const pid = numberAfter(/^(\d+)/, output);
    if (pid) return pid;
  }
  throw new InputError(`Neither Docker nor Podman shows a running container "${name}".`, "Check docker ps.");
}
