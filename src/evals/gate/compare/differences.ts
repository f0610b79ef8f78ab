import type { Header } from "../../../records/header.js";
import { type Served, threadsOf } from "../../../records/identity.js";
import { serverName } from "../../../report/identity.js";
import { type GateHeader, type GateRecord, settingsInForce, timingOf } from "../record.js";

/** Something in which two runs differ. Null is unknown. */
export interface Difference {
  what: string;
  baseline: string | null;
  candidate: string | null;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;
const HASH_SHOWN = 12;
/** Older records and some backends lack these, which is no sign of a difference. */
const OFTEN_UNKNOWN = ["adapters and parameters", "threads"];

const TIMING_WORDS: Record<ReturnType<typeof timingOf>, string> = {
  cold: "cold",
  cold_per_pass: "cold for each pass, not for each case",
  uncleared: "not cleared",
  warm: "warm",
  concurrent: "shared by cases that ran at once",
};

/** Where the model ran: the machine of a server elsewhere is known only by its address. */
export function machineOf({ server, hardware }: Pick<Header, "server" | "hardware">): string {
  const name = server.host !== null && URL.canParse(server.host) ? new URL(server.host).hostname : null;
  return name === null || LOOPBACK.test(name) ? hardware.id : name;
}

/** Why one run's times say nothing about the other's, as a clause; null if they can be compared. */
export function whyTimesDiffer(a: GateHeader, b: GateHeader): string | null {
  const timings = [a, b].map(timingOf);
  if (machineOf(a) !== machineOf(b)) return "the machines differ";
  if (timings.includes("concurrent")) return "cases ran at once, with --concurrency";
  return timings.filter((timing) => timing === "warm").length === 1
    ? "only one run had a warm prompt cache"
    : null;
}

/** By weights, template and additions where both are known, else by what one server calls them. */
export function isSameModel(a: Served, b: Served): boolean {
  if (a.model.template_hash !== b.model.template_hash) return false;
  const additions = [a, b].flatMap(({ model }) => model.additions_hash ?? []);
  if (new Set(additions).size > 1) return false;
  if (a.model.digest !== null && b.model.digest !== null) return a.model.digest === b.model.digest;
  return a.model.served === b.model.served && a.server.host === b.server.host;
}

export function differencesOf(baseline: GateRecord, candidate: GateRecord): Difference[] {
  const [before, after] = [traitsOf(baseline), traitsOf(candidate)];
  const sameMachine = machineOf(baseline.header) === machineOf(candidate.header);
  return Object.keys(before)
    .filter((what) => (what === "machine" ? !sameMachine : before[what] !== after[what]))
    .filter((what) => !OFTEN_UNKNOWN.includes(what) || (before[what] !== null && after[what] !== null))
    .map((what) => ({ what, baseline: before[what] ?? null, candidate: after[what] ?? null }));
}

function traitsOf(record: GateRecord): Record<string, string | null> {
  const { header } = record;
  const { model, server, hardware, gpu_share, tuning } = header;
  const { omit = [], ...settings } = settingsInForce(record);
  const short = (hash: string | null): string | null =>
    hash?.replace("sha256:", "").slice(0, HASH_SHOWN) ?? null;
  const machine = machineOf(header);
  const text = (value: unknown): string => (Array.isArray(value) ? JSON.stringify(value) : String(value));
  return {
    "served model": model.served,
    weights: short(model.digest),
    quantization: model.quantization,
    template: short(model.template_hash),
    "adapters and parameters": short(model.additions_hash ?? null),
    server: serverName(server),
    ...Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [name, value === null ? null : text(value)]),
    ),
    "settings left out": omit.join(", ") || "none",
    threads: threadsOf(header) === undefined ? null : String(threadsOf(header) ?? "default"),
    placement: gpu_share === null ? null : `${Math.floor(gpu_share * 100)}% on the GPU`,
    machine: machine === hardware.id ? `${hardware.cpu ?? hardware.arch} (${short(machine)})` : machine,
    "prompt cache": TIMING_WORDS[timingOf(header)],
    tuning: tuning ? Object.keys(tuning).join(", ") : "none",
  };
}
