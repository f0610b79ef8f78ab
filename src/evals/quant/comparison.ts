import type { Subject } from "../../config/subject.js";
import type { Model } from "../../models/model.js";
import type { CaseResult } from "../../runner/result.js";
import type { Answer, ScoreLine } from "./record.js";

/** The reference, or a model that is compared with it. */
export interface QuantSubject extends Pick<Subject, "settings" | "process"> {
  model: Model;
  /** Gives a finished run of the cases. */
  runCases(): Promise<{ path: string; results: CaseResult[] }>;
}

/** A text that is scored in chunks of `context` tokens. */
export interface Text {
  path: string;
  content: string;
  context: number;
  /** At most this many. */
  chunks: number | null;
}

export type Material = { answers: readonly Answer[] } | { text: Text };

/** What the reference predicts along one passage. */
export interface Predictions {
  /** What it takes to keep them in memory. */
  bytes: number;
  compare(subject: QuantSubject): Promise<Pick<ScoreLine, "kl" | "same_top">>;
}

/** An answer, or a chunk of the text. */
export interface Passage {
  id: string;
  predict(): Promise<Predictions>;
}

/** One way of comparing distributions. Using another model first drops the one that is loaded. */
export interface Comparison {
  passagesOf(material: Material): Promise<Passage[]>;
  /** Leaves no model in memory. */
  release(): Promise<void>;
}
