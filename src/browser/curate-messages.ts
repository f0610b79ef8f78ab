// What the curate server and its page say to each other.

/** What the page shows, and so what a decision is about. */
export interface Place {
  /** Names the case. Without a known one, the server shows the first that is undecided. */
  key: string;
  turn: number;
  /** A hash of the case's fields, so that a decision on an outdated view is refused. */
  version: string;
  filter: string;
}

export interface Screen extends Omit<Place, "filter"> {
  /** Markup that the server has escaped, by the id of the element that it fills. */
  parts: Record<"progress" | "list" | "case" | "jobs", string>;
  /** What was just saved. */
  notice: string;
  /** Why the request was refused, or why a file cannot be read. */
  problem: string;
  refused: boolean;
  canUndo: boolean;
}
