import { bootstrap, mean } from "../../stats/bootstrap.js";
import { ALPHA } from "../../stats/interval.js";
import { countPairs, mcNemar } from "../../stats/paired.js";
import type { PickHeader, Standing } from "./record.js";

/** A model that is usable for the job, or the jobs, in question. */
export interface Finalist {
  model: string;
  size_bytes: number | null;
  outcomes: Standing["outcomes"];
}

export interface Choice {
  pick: Finalist | undefined;
  /** The others that the cases cannot tell from it: in their passes, or by speed in their times. */
  ties: Finalist[];
}

/** A bootstrap over fewer cases is far too narrow, so times are then tied within this ratio. */
const FEW_CASES = { below: 5, tiedWithin: 1.2 };

/** `finalists` come smallest first. Among those tied for first place the incumbent wins, then the smaller. */
export function choose(finalists: Finalist[], by: PickHeader["by"], incumbent: string | null): Choice {
  const isTied = by === "size" ? passesAlike : timesAlike(finalists);
  const eligible = by === "size" ? smallest(finalists) : finalists;
  const times = meanTimes(eligible);
  const [best] = eligible.toSorted((a, b) =>
    by === "size" ? passesOf(b) - passesOf(a) : (times.get(a) ?? 0) - (times.get(b) ?? 0),
  );
  if (!best) return { pick: undefined, ties: [] };
  const first = eligible.filter((each) => each === best || isTied(each, best));
  const pick = first.find(({ model }) => model === incumbent) ?? (by === "size" ? best : first[0]) ?? best;
  const ties = by === "size" ? finalists.filter((each) => isTied(each, pick)) : first;
  return { pick, ties: ties.filter((each) => each !== pick) };
}

/** The mean time of each over the same cases. */
export function meanTimes(finalists: Finalist[]): Map<Finalist, number> {
  const times = sharedTimes(finalists);
  return new Map([...times].flatMap(([each, list]) => (list.length > 0 ? [[each, mean(list)]] : [])));
}

export function passesOf({ outcomes }: Pick<Finalist, "outcomes">): number {
  return outcomes.filter(({ passed }) => passed).length;
}

function smallest(finalists: Finalist[]): Finalist[] {
  const size = finalists[0]?.size_bytes ?? null;
  return size === null ? finalists.slice(0, 1) : finalists.filter(({ size_bytes }) => size_bytes === size);
}

function passesAlike(a: Finalist, b: Finalist): boolean {
  const other = new Map(b.outcomes.map(({ id, passed }) => [id, passed]));
  return mcNemar(countPairs(a.outcomes.map(({ id, passed }) => [passed, other.get(id) ?? false]))) >= ALPHA;
}

function timesAlike(finalists: Finalist[]): (slower: Finalist, fastest: Finalist) => boolean {
  const times = sharedTimes(finalists);
  return (slower, fastest) => {
    const [own = [], best = []] = [times.get(slower), times.get(fastest)];
    const total = (list: number[], places: readonly number[]): number =>
      mean(places.map((place) => list[place] ?? 0));
    const ratioAt = (places: readonly number[]): number => total(own, places) / total(best, places);
    const places = [...own.keys()];
    if (places.length < FEW_CASES.below) return !(ratioAt(places) > FEW_CASES.tiedWithin);
    return bootstrap(places, ratioAt).low <= 1;
  };
}

/** Of the cases that all passed, since a wrong answer can be quick; of all cases if there is none. By id. */
function sharedTimes(finalists: Finalist[]): Map<Finalist, number[]> {
  const outcomes = finalists.flatMap((each) => each.outcomes);
  const untimed = new Set(outcomes.filter(({ ms }) => ms === null).map(({ id }) => id));
  const failed = new Set(outcomes.filter(({ passed }) => !passed).map(({ id }) => id));
  const hasShared = outcomes.some(({ id }) => !failed.has(id) && !untimed.has(id));
  const timesOf = ({ outcomes: own }: Finalist): number[] =>
    own
      .filter(({ id }) => !untimed.has(id) && !(hasShared && failed.has(id)))
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .map(({ ms }) => ms ?? 0);
  return new Map(finalists.map((each) => [each, timesOf(each)]));
}
