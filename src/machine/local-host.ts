import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";

export interface Socket {
  address: string;
  port: number;
}

/** The address and port behind a server's URL, if they belong to this machine. */
export async function localSocket(host: string): Promise<Socket | null> {
  const url = new URL(host);
  const resolved = await lookup(url.hostname.replace(/^\[|\]$/g, "")).catch(() => null);
  if (!resolved) return null;
  const { address } = resolved;
  const isOwn =
    address.startsWith("127.") ||
    Object.values(networkInterfaces()).some((entries) => entries?.some((entry) => entry.address === address));
  return isOwn ? { address, port: Number(url.port || (url.protocol === "https:" ? 443 : 80)) } : null;
}
