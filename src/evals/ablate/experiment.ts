import type { Model } from "../../models/model.js";
import type { RecordedSettings } from "../../records/header.js";
import type { Answer, Design } from "./record.js";

/** Items and variants that have been read and checked, and need only a model. */
export type Experiment = (model: Model) => Promise<Trial>;

/** An experiment under way. */
export interface Trial {
  design: Design;
  settings: RecordedSettings;
  /** Ids, in the order of the data. */
  items: string[];
  /** Asks these items as one variant words them, and reports each as soon as it is known. */
  ask(variant: string, items: ReadonlySet<string>, onAnswer: (answer: Answer) => void): Promise<void>;
  close?(): Promise<void>;
}
