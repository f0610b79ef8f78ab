export type { Case } from "./cases/case.js";
export type { CheckInput, CustomCheck } from "./checks/custom.js";
export type { Comparison } from "./gate/compare/compare.js";
export type { RunSummary } from "./gate/summary.js";
export { type CompareOptions, compareRuns, type RunOptions, runCases } from "./library/gate.js";
export {
  type CallOptions,
  type LocalModel,
  type ModelOptions,
  openModel,
  type Reply,
} from "./library/model.js";
export type { Message, Tool, ToolCall } from "./models/model.js";
export type { Settings } from "./models/settings.js";
export { InputError, SetupError } from "./support/errors.js";
export type { Progress } from "./support/progress.js";
