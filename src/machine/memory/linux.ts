import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { unlessUnreadable } from "../files.js";
import type { Socket } from "../local-host.js";
import { topmost } from "./processes.js";
import { numberAfter, type Pressure, type Process, type System, type Usage } from "./system.js";

const LISTENING = "0A";
const PAGE_KB = 4;
const SERVER_PROGRAM = /^\S*(ollama serve|llama-server|llama-swap)\b/;

export const linux: System = {
  caveat: null,
  processes: async () => listProcesses(),
  listener: async (socket) => findListener(socket),
  folder: async (pid) => unlessUnreadable(() => readlinkSync(`/proc/${pid}/cwd`)) ?? null,
  variable: async (pid, name) =>
    read(`${pid}/environ`)
      ?.split("\0")
      .find((entry) => entry.startsWith(`${name}=`))
      ?.slice(name.length + 1) ?? null,
  usage: async (pids) => sumUsage(pids),
  pressure: async () => readPressure(),
};

function listProcesses(): Process[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({
      pid: Number(pid),
      parent: numberAfter(/^PPid:\s+(\d+)/m, read(`${pid}/status`)) ?? 0,
      command: read(`${pid}/cmdline`)?.replaceAll("\0", " ").trim() ?? "",
    }));
}

function findListener(socket: Socket): number | null {
  const entry = listeningEntry(socket);
  if (!entry) return null;
  const processes = listProcesses();
  const holder = processes.find(({ pid }) => openFiles(pid).includes(`socket:[${entry.inode}]`));
  if (holder) return holder.pid;
  // Another user's descriptors are hidden. If that user runs a single model server, the socket is its own.
  const servers = processes.filter(
    ({ pid, command }) =>
      SERVER_PROGRAM.test(command) &&
      openFiles(pid).length === 0 &&
      numberAfter(/^Uid:\s+(\d+)/m, read(`${pid}/status`)) === entry.uid,
  );
  // A server's children, which hold its models, can be llama-servers too.
  const [server, ...others] = topmost(servers);
  return server && others.length === 0 ? server.pid : null;
}

function listeningEntry({ address, port }: Socket): { inode: string; uid: number } | undefined {
  const entries = `${read("net/tcp")}${read("net/tcp6")}`
    .split("\n")
    .map((row) => row.trim().split(/\s+/))
    .map(([, local = "", , state, , , , uid, , inode = ""]) => ({ local, state, uid: Number(uid), inode }))
    .filter(({ local, state }) => state === LISTENING && Number.parseInt(local.slice(-4), 16) === port);
  const bound = bindingsFor(address).map((hex) => entries.find(({ local }) => local.startsWith(`${hex}:`)));
  // `localhost` has two addresses, and a client turns to the other where nothing listens at the first.
  return bound.find(Boolean) ?? entries.at(-1);
}

/** What a socket may be bound to and get connections to `address`, as /proc writes it. The kernel prefers the first. */
function bindingsFor(address: string): string[] {
  const anyIpv6 = "0".repeat(32);
  if (address.includes(":")) return [inProc(ipv6Bytes(address)), anyIpv6];
  const own = inProc(Buffer.from(address.split(".").map(Number)));
  return [own, `0000000000000000FFFF0000${own}`, "00000000", anyIpv6];
}

function ipv6Bytes(address: string): Buffer {
  const [head = "", tail = ""] = address
    .replace(/\w+/g, (group) => group.padStart(4, "0"))
    .split("::")
    .map((part) => part.replaceAll(":", ""));
  return Buffer.from(head + tail.padStart(32 - head.length, "0"), "hex");
}

/** Each four bytes are little-endian. */
function inProc(bytes: Buffer): string {
  return bytes.swap32().toString("hex").toUpperCase();
}

function sumUsage(pids: readonly number[]): Usage | null {
  const total = { residentMb: 0, highWaterMb: 0, majorFaults: 0 };
  for (const pid of pids) {
    const status = read(`${pid}/status`);
    const residentKb = numberAfter(/^VmRSS:\s+(\d+)/m, status);
    if (residentKb === null) return null;
    total.residentMb += residentKb / 1024;
    total.highWaterMb += (numberAfter(/^VmHWM:\s+(\d+)/m, status) ?? 0) / 1024;
    // Major faults are the tenth field after the program's name, which may itself hold spaces.
    total.majorFaults += numberAfter(/^.*\) (?:\S+ ){9}(\d+)/s, read(`${pid}/stat`)) ?? 0;
  }
  return total;
}

function readPressure(): Pressure {
  const availableKb = numberAfter(/^MemAvailable:\s+(\d+)/m, read("meminfo"));
  const swappedPages = numberAfter(/^pswpout (\d+)/m, read("vmstat"));
  return {
    freeMb: availableKb === null ? null : availableKb / 1024,
    swappedOutMb: swappedPages === null ? null : (swappedPages * PAGE_KB) / 1024,
  };
}

function openFiles(pid: number): string[] {
  const descriptors = unlessUnreadable(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((fd) => unlessUnreadable(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
}

/** A process can end, or belong to someone else, at any read. */
function read(name: string): string | undefined {
  return unlessUnreadable(() => readFileSync(`/proc/${name}`, "utf8"));
}
