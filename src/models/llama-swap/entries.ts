import { z } from "zod";
import { InputError } from "../../support/errors.js";

/** What llama-swap adds to an entry of `/v1/models`. Older versions mark only a peer, by `peerID`. */
export const swapMetaSchema = z.object({
  type: z.string().optional(),
  peerID: z.string().optional(),
  modelID: z.string().optional(),
  aliases: z.array(z.string()).optional().catch(undefined),
});

interface Listed {
  id: string;
  meta?: { llamaswap?: z.infer<typeof swapMetaSchema> } | null;
}

export function isPeer({ meta }: Listed): boolean {
  return meta?.llamaswap?.type === "peer" || meta?.llamaswap?.peerID !== undefined;
}

/** A selector or a profile stands for whichever model llama-swap picks at that moment. */
export function isIndirect({ meta }: Listed): boolean {
  return ["selector", "profile"].includes(meta?.llamaswap?.type ?? "");
}

/** A peer is another host, even a cloud service. A peer's model also answers to its name without the peer's. */
export function refusePeer(name: string, entries: readonly Listed[]): void {
  const peers = entries.filter(isPeer);
  const named = entries.find(({ id, meta }) => id === name || meta?.llamaswap?.aliases?.includes(name));
  const mayLeave = named
    ? isPeer(named) || (isIndirect(named) && peers.length > 0)
    : peers.some(({ id }) => id.endsWith(`/${name}`));
  if (!mayLeave) return;
  throw new InputError(
    `llama-swap can forward "${name}" to a peer, so your prompts could leave this machine. None was sent.`,
    "Name a model that llama-swap starts itself, or give the peer's own address as --host.",
  );
}
