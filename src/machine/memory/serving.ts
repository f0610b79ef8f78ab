import { localSocket } from "../local-host.js";
import { familyOf, hasArgument, isForwarder, isModelServer } from "./processes.js";
import { thisSystem } from "./systems.js";

/** The process to which the server at `host` passes a model's requests, at `upstream`. Null if it is not seen. */
export async function processBehind(
  host: string,
  upstream: string,
  weightsPath: string | null,
): Promise<number | null> {
  const system = thisSystem();
  const [front, back] = [await localSocket(host), URL.canParse(upstream) && (await localSocket(upstream))];
  if (!system || !front || !back) return null;
  const processes = await system.processes();
  const family = familyOf(processes, await system.listener(front));
  const owner = await system.listener(back);
  // Another user's sockets are hidden, but not the port in a command line.
  const found =
    processes.find(({ pid }) => pid === owner) ??
    family.findLast((each) => isModelServer(each) && hasArgument(each, `--port ${back.port}`));
  if (!found || isForwarder(found)) return null;
  // Where `host` is a tunnel or a container, the same port here is someone else's.
  return family.includes(found) || (weightsPath && hasArgument(found, weightsPath)) ? found.pid : null;
}

/** The working folder of a server on this machine, against which it reads relative paths. */
export async function folderOfServer(host: string, pid: number | null): Promise<string | null> {
  const [system, socket] = [thisSystem(), await localSocket(host)];
  if (!system || !socket) return null;
  const owner = pid ?? (await system.listener(socket));
  const found = (await system.processes()).find((each) => each.pid === owner);
  return found && isModelServer(found) ? system.folder(found.pid) : null;
}
