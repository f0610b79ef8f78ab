import { randomInt } from "node:crypto";
import type { Ballot, BlindPair, Reveal, Stored } from "../browser/review-messages.js";
import type { GateRecord } from "../evals/gate/record.js";
import { labelAmong } from "../evals/gate/view/labels.js";
import { findImage, placesOfImage } from "../records/images.js";
import { judgesAnswersOf, readVotes, runId, type Vote, votesPath, writeVotes } from "../records/votes.js";
import { differenceOf } from "../report/html/difference.js";
import { InputError } from "../support/errors.js";
import { printable } from "../support/printable.js";
import type { AnswerPair } from "./pairs.js";

const TIE = "Neither (a tie)";

/** One sitting. Only this knows which run is on which side. */
export class Review {
  readonly path: string;
  readonly #records: readonly [GateRecord, GateRecord];
  readonly #isCurrent: (vote: Vote) => boolean;
  readonly #pairs: AnswerPair[];
  #votes: Map<string, Vote>;

  constructor(records: readonly [GateRecord, GateRecord], pairs: readonly AnswerPair[]) {
    this.path = votesPath(...records);
    this.#records = records;
    this.#isCurrent = judgesAnswersOf(records);
    this.#votes = new Map(readVotes(this.path).map((vote) => [vote.id, vote]));
    this.#pairs = pairs.map((pair) => this.#arrange(pair));
  }

  blindPairs(): BlindPair[] {
    return this.#pairs.map(({ id, job, prompt, images, ...sides }) => {
      const vote = this.#voteOn(id);
      const [left, right] = [shown(sides.left.text), shown(sides.right.text)];
      const { before = [], after = [] } = differenceOf(left, right) ?? {};
      return {
        id: shown(id),
        job: shown(job),
        prompt: shown(prompt),
        left,
        right,
        differences: { left: before, right: after },
        images: images.map(({ path, sha256 }) => ({ path: shown(path), sha256 })),
        choice: vote?.choice ?? null,
        note: vote?.note ?? "",
        final: vote?.revealed ?? false,
      };
    });
  }

  /** Null unless a pair shows it, and its file is at hand. */
  image(sha256: string): { bytes: Buffer; type: string } | null {
    const image = this.#pairs.flatMap(({ images }) => images).find((each) => each.sha256 === sha256);
    const bytes =
      image &&
      findImage(
        image,
        this.#records.flatMap(({ path }) => placesOfImage(path, image)),
      );
    return bytes ? { bytes, type: image.media_type } : null;
  }

  vote({ index, ...ballot }: Ballot): Stored {
    const pair = this.#pairs[index];
    if (!pair) throw new InputError(`There is no pair ${index}.`);
    const { id, left, right } = pair;
    const earlier = this.#voteOn(id);
    if (earlier?.revealed) throw new InputError("That vote is final: its names have been shown.");
    const { choice = earlier?.choice ?? null, note = earlier?.note ?? "" } = ballot;
    if (choice === null) this.#save([], id);
    else this.#save([{ id, left: left.reference, right: right.reference, choice, note, revealed: false }]);
    return { choice, note: choice === null ? "" : note };
  }

  /** Names the sides of the pairs that have a vote. The others stay blind for another sitting. */
  reveal(): Reveal {
    const votes = [...this.#votes.values()].filter(this.#isCurrent);
    if (votes.length === 0) throw new InputError("There is no vote yet.");
    this.#save(votes.map((vote) => ({ ...vote, revealed: true })));

    const names = new Map(
      this.#records.map((record) => [runId(record.header), shown(labelAmong(this.#records, record))]),
    );
    const nameOf = ({ run }: Vote["left"]): string => names.get(run) ?? run;
    const named = votes.map((vote) => ({
      id: shown(vote.id),
      left: nameOf(vote.left),
      right: nameOf(vote.right),
      preferred: vote.choice === "tie" ? TIE : nameOf(vote[vote.choice]),
      note: vote.note,
    }));
    const counts = [...names.values(), TIE].map((name) => ({
      name,
      votes: named.filter(({ preferred }) => preferred === name).length,
    }));
    return { counts, votes: named };
  }

  /** A judged pair keeps its sides, since its note may speak of them. */
  #arrange(pair: AnswerPair): AnswerPair {
    const vote = this.#voteOn(pair.id);
    const swapped = vote ? vote.left.run !== pair.left.reference.run : randomInt(2) === 1;
    return swapped ? { ...pair, left: pair.right, right: pair.left } : pair;
  }

  #voteOn(id: string): Vote | undefined {
    const vote = this.#votes.get(id);
    return vote && this.#isCurrent(vote) ? vote : undefined;
  }

  /** On disk first, so that the page is never told of a vote that a restart would lose. */
  #save(changed: readonly Vote[], withdrawn?: string): void {
    const votes = new Map([...this.#votes, ...changed.map((vote) => [vote.id, vote] as const)]);
    if (withdrawn !== undefined) votes.delete(withdrawn);
    writeVotes(this.path, this.#records, [...votes.values()]);
    this.#votes = votes;
  }
}

function shown(text: string): string {
  return printable(text.replaceAll("\r\n", "\n"));
}
