import { judgeAnswers } from "./answers.js";
import { judgeDeterminism } from "./determinism.js";
import { judgeOverlong } from "./overlong.js";
import type { GuardRecord, Guardrail } from "./record.js";
import { isSamplingRail, judgeSampling } from "./sampling.js";
import type { GuardStatus, GuardVerdict } from "./verdict.js";

export interface GuardSummary {
  model: string;
  finished: boolean;
  /** `undecided` when a request failed, or when no probe could tell. */
  verdict: "pass" | "fail" | "undecided";
  failed: Guardrail[];
  inconclusive: Guardrail[];
  errors: Guardrail[];
  guardrails: ({ name: Guardrail } & GuardVerdict)[];
}

export function summarizeGuard(record: GuardRecord): GuardSummary {
  const guardrails = record.header.guardrails.map((name) => ({ name, ...judge(name, record) }));
  const having = (status: GuardStatus): Guardrail[] =>
    guardrails.filter((rail) => rail.status === status).map(({ name }) => name);
  const [failed, inconclusive, errors] = [having("fail"), having("inconclusive"), having("error")];
  const isUndecided = errors.length > 0 || inconclusive.length === guardrails.length;
  return {
    model: record.header.model.name,
    finished: record.finished,
    verdict: failed.length > 0 ? "fail" : isUndecided ? "undecided" : "pass",
    failed,
    inconclusive,
    errors,
    guardrails,
  };
}

function judge(name: Guardrail, record: GuardRecord): GuardVerdict {
  if (name === "determinism_cold" || name === "determinism_warm") return judgeDeterminism(name, record);
  if (name === "overlong_prompt") return judgeOverlong(record);
  return isSamplingRail(name) ? judgeSampling(name, record.results) : judgeAnswers(name, record.results);
}
