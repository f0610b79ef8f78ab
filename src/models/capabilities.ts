import type { Backend, ServerIdentity } from "./model.js";

/** What code above `models/` may ask of a backend, in place of asking which one it is. */
export interface Capabilities {
  /** It serves whichever of its models a request names. */
  canSwitch: boolean;
  /** It drops a model on request, and confirms that it is gone. */
  canUnload: boolean;
  /** It answers to any name with the one model that it holds. */
  ignoresName: boolean;
  /** It fetches a model that it lacks, on request. */
  canPull: boolean;
}

const NONE: Capabilities = { canSwitch: false, canUnload: false, ignoresName: false, canPull: false };

const CAPABILITIES: Record<Backend, Capabilities> = {
  ollama: { ...NONE, canSwitch: true, canUnload: true, canPull: true },
  embedded: { ...NONE, canSwitch: true, canUnload: true },
  "llama-server": { ...NONE, ignoresName: true },
  "openai-compatible": NONE,
};

/** Takes an open model or a record's header, since two stored runs are judged by the same facts. */
export function capabilitiesOf({ server }: { server: ServerIdentity }): Capabilities {
  return CAPABILITIES[server.kind];
}
