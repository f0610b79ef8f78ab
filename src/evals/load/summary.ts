import { type Capabilities, capabilitiesOf } from "../../models/capabilities.js";
import { highest, median, rounded } from "../../stats/percentile.js";
import { groupBy, sum } from "../../support/collections.js";
import { type CellSummary, summarizeCell } from "./cell-summary.js";
import { levelOf, scenarioOf } from "./plan.js";
import { finishedCells, type LoadRecord } from "./record.js";

/** A level meets the limits when this share of the requests does, in each of its cells. */
export const SHARE_TO_MEET = 0.95;

export interface LoadSummary {
  model: string;
  finished: boolean;
  cells: CellSummary[];
  errors: number;
  behaviour: "queues" | "parallel" | "refuses" | "unknown";
  most_in_flight: number;
  most_streaming: number;
  /** Total throughput at the highest level over that at the lowest: the median of the scenarios. */
  throughput_gain: number | null;
  /** The highest concurrency, or rate, that meets the limits along with all below it. */
  highest_within_limits: number | null;
  /** The setting to change. */
  advice: string | null;
}

export function summarizeLoad(record: LoadRecord): LoadSummary {
  const cells = finishedCells(record).map(summarizeCell);
  const findings = {
    errors: sum(cells.map(({ errors }) => errors)),
    behaviour: behaviourOf(cells),
    most_in_flight: highest(cells.map(({ most_in_flight }) => most_in_flight)) ?? 0,
    most_streaming: highest(cells.map(({ most_streaming }) => most_streaming)) ?? 0,
    throughput_gain: throughputGain(cells),
    highest_within_limits: highestWithinLimits(cells, record),
  };
  const advice = adviceFor({ ...findings, cells }, capabilitiesOf(record.header));
  return { model: record.header.model.name, finished: record.finished, ...findings, advice, cells };
}

function behaviourOf(cells: readonly CellSummary[]): LoadSummary["behaviour"] {
  if (cells.some(({ most_streaming }) => most_streaming > 1)) return "parallel";
  if (cells.some(isTurnedAway)) return "refuses";
  // Two random arrivals can miss each other on any server. Clients that start together cannot.
  const hadTheChance = ({ rate, most_in_flight, replies_could_meet }: CellSummary): boolean =>
    replies_could_meet && most_in_flight > (rate === null ? 1 : 2);
  return cells.some(hadTheChance) ? "queues" : "unknown";
}

/** The server answered some requests and refused those that came on top of them. */
function isTurnedAway({ errors_by_kind, errors, n, concurrency }: CellSummary): boolean {
  return "busy" in errors_by_kind && errors < n && concurrency !== 1;
}

function throughputGain(cells: readonly CellSummary[]): number | null {
  const gains = [...groupBy(cells, scenarioOf).values()].map((group) => {
    const speeds = group
      .toSorted((a, b) => levelOf(a) - levelOf(b))
      .map((cell) => cell.total_tokens_per_second);
    const [first, last] = [speeds[0], speeds.at(-1)];
    return speeds.length > 1 && first && last ? last / first : null;
  });
  return rounded(median(gains), 2);
}

function highestWithinLimits(cells: readonly CellSummary[], { header }: LoadRecord): number | null {
  const measured = groupBy(cells, levelOf);
  let best: number | null = null;
  for (const [level, planned] of [...groupBy(header.cells, levelOf)].sort(([a], [b]) => a - b)) {
    const meeting = (measured.get(level) ?? []).filter(meetsLimits);
    if (meeting.length < planned.length) break;
    best = level;
  }
  return best;
}

function meetsLimits({ within_limits, level_held }: CellSummary): boolean {
  return level_held && (within_limits ?? 0) >= SHARE_TO_MEET;
}

/** Under a rate, the backlog's length says nothing about how many slots would have carried it. */
function slotsWanted(cell: CellSummary, streaming: number): number {
  const asked = isTurnedAway(cell) ? (cell.concurrency ?? Number.POSITIVE_INFINITY) : cell.most_in_flight;
  return cell.rate === null ? asked : Math.min(asked, 2 * streaming);
}

function adviceFor(
  summary: Omit<LoadSummary, "model" | "finished" | "advice">,
  { howTo }: Capabilities,
): string | null {
  const { cells, behaviour, most_streaming, highest_within_limits: best } = summary;
  // Where swapgate fell behind, replies look queued and slow on any server.
  const driven = cells.filter(({ client_is_bottleneck }) => !client_is_bottleneck);
  const slow = driven.filter(
    ({ within_limits, errors }) => errors === 0 && (within_limits ?? 1) < SHARE_TO_MEET,
  );
  const alone = slow.find(({ rate, concurrency }) => rate === null && concurrency === 1);
  const slots = highest(driven.map((cell) => slotsWanted(cell, most_streaming))) ?? 0;
  const lacksSlots = behaviour !== "unknown" && most_streaming < slots;
  const advice = [
    lacksSlots &&
      `To serve ${slots} at once, ${howTo.addSlots(slots)}. Each slot takes memory for its own context.`,
    alone &&
      `One request alone misses the limits (${scenarioOf(alone)}), which takes a smaller model, a shorter prompt or a faster machine to mend.`,
    !lacksSlots &&
      behaviour === "parallel" &&
      slow.length > 0 &&
      best !== null &&
      "More slots would not help: hold the load to that level with a proxy, or add a server.",
  ];
  return advice.filter(Boolean).join(" ") || null;
}
