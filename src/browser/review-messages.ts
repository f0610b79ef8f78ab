// What the review server and its page say to each other.

export type Choice = "left" | "right" | "tie";

/** All that the page learns before the end: no name, no timing, and no sign of which run is on which side. */
export interface BlindPair {
  id: string;
  job: string;
  prompt: string;
  left: string;
  right: string;
  choice: Choice | null;
  note: string;
  /** Its names were shown in an earlier sitting, so the vote stands. */
  final: boolean;
}

export interface Ballot {
  /** The pair's place in the list. */
  index: number;
  choice: Choice;
  note: string;
}

export interface Reveal {
  counts: { name: string; votes: number }[];
  votes: { id: string; left: string; right: string; preferred: string; note: string }[];
}
