export type { Source } from "./api/baselines.js";
export {
  type CompareOptions,
  compare,
  compareRuns,
  promote,
  type RunOptions,
  runCases,
} from "./api/library.js";
export {
  type CallOptions,
  type LocalModel,
  type ModelOptions,
  openModel,
  type Reply,
} from "./api/model.js";
export type { PromoteOptions, Promotion } from "./api/promote.js";
export type { Case } from "./cases/case.js";
export type { CheckInput, CustomCheck } from "./checks/custom.js";
export type { Comparison } from "./evals/gate/compare/compare.js";
export type { RunSummary } from "./evals/gate/summary.js";
export type { Message, ToolCall } from "./models/message.js";
export type { Tool } from "./models/model.js";
export type { Settings } from "./models/settings.js";
export { InputError, SetupError } from "./support/errors.js";
export type { Progress } from "./support/progress.js";
