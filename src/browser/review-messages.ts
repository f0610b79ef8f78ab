// What the review server and its page say to each other.

export type Choice = "left" | "right" | "tie";
export type Span = [start: number, end: number];

/** All that the page learns before the end: no name, no timing, and no sign of which run is on which side. */
export interface BlindPair {
  id: string;
  job: string;
  prompt: string;
  left: string;
  right: string;
  /** Where each answer has what the other lacks. */
  differences: { left: Span[]; right: Span[] };
  images: { path: string; sha256: string }[];
  choice: Choice | null;
  note: string;
  /** Its names were shown in an earlier sitting, so the vote stands. */
  final: boolean;
}

/** What it leaves out stays as it is. */
export interface Ballot {
  /** The pair's place in the list. */
  index: number;
  /** Null takes the vote back. */
  choice?: Choice | null;
  note?: string;
}

export type Stored = Pick<BlindPair, "choice" | "note">;

export interface Reveal {
  counts: { name: string; votes: number }[];
  votes: { id: string; left: string; right: string; preferred: string; note: string }[];
}
