import { conclusion, entryList, section, sheet, table } from "../../report/blocks.js";
import {
  type Block,
  type Report,
  type Sheet,
  STATUS_TONES,
  TEST_OUTCOMES,
  type Tone,
} from "../../report/document.js";
import { recordFacts } from "../../report/identity.js";
import { countOf } from "../../support/text.js";
import type { GuardRecord, Guardrail } from "./record.js";
import { type GuardSummary, summarizeGuard } from "./summary.js";
import type { GuardStatus } from "./verdict.js";

const TONES: Record<GuardStatus, Tone> = { ...STATUS_TONES, inconclusive: "unknown" };

const IGNORED = "Look for a proxy that drops this setting, or a server option that overrides it.";

const REMEDIES: Record<Guardrail, string> = {
  determinism_cold:
    "Keep other clients off the server and use one slot. Until then, gate with run --repeat 3.",
  determinism_warm: "Expect replies to vary in daily use, and gate with run --repeat 3.",
  format: "Do not let a script trust this model's bare answers. Constrain them with a schema.",
  json: "Have the server constrain the output (response_format in a case).",
  json_constrained:
    "Validate JSON from this server yourself, or update it to a version that enforces schemas.",
  seed: IGNORED,
  temperature: IGNORED,
  top_p: IGNORED,
  stop: IGNORED,
  max_tokens: IGNORED,
  overlong_prompt: "Set the server to refuse prompts that overflow, or long inputs will lose text unnoticed.",
};

export function guardReport(record: GuardRecord): Report {
  const summary = summarizeGuard(record);
  const { guardrails } = summary;
  const rows = guardrails.map(({ name, status, finding }) => [
    name,
    { tone: TONES[status], text: status },
    finding,
  ]);
  return {
    title: `swapgate guard: ${summary.model}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      table(["Guardrail", "Result", "Finding"], [], rows),
      ...evidenceBlocks(summary),
      ...recordFacts(record),
    ],
    sheets: sheetsOf(summary, record),
    tests: guardrails.map(({ name, status, finding, evidence }) => ({
      suite: "guard",
      name,
      outcome: status === "inconclusive" ? "skipped" : TEST_OUTCOMES[TONES[status]],
      message: [finding, ...evidence].join("\n"),
    })),
  };
}

function verdictOf({ verdict, failed, inconclusive, errors, guardrails, finished }: GuardSummary): Block {
  const held = guardrails.length - failed.length - inconclusive.length - errors.length;
  const tally = `${held} of ${countOf(guardrails.length, "guardrail")} held.`;
  const reasons = [
    ...guardrails.flatMap(({ condition }) => condition ?? []),
    inconclusive.length > 0 && `Inconclusive: ${inconclusive.join(", ")}.`,
    errors.length > 0 && `Not tested: ${errors.join(", ")}.`,
    !finished && "This run is unfinished.",
  ].filter((reason) => reason !== false);
  if (verdict === "fail") return conclusion("bad", `Failed: ${failed.join(", ")}.`, [tally, ...reasons]);
  const tone = verdict === "undecided" ? "unknown" : reasons.length > 0 ? "caution" : "good";
  return conclusion(tone, tally, reasons);
}

function evidenceBlocks({ guardrails }: GuardSummary): Block[] {
  const entries = guardrails
    .map(({ name, status, evidence }) => ({
      tone: TONES[status],
      title: name,
      lines: status === "fail" ? [...evidence, REMEDIES[name]] : evidence,
    }))
    .filter(({ lines }) => lines.length > 0);
  return section("Evidence", entryList(entries));
}

function sheetsOf({ guardrails }: GuardSummary, { results }: GuardRecord): Sheet[] {
  const rows = guardrails.map((each) => ({
    ...each,
    guardrail: each.name,
    evidence: each.evidence.join("\n"),
  }));
  return [
    sheet("guardrails", rows, ["guardrail", "status", "finding", "evidence"]),
    sheet("probes", results, [
      "id",
      "attempt",
      "finish_reason",
      "output_tokens",
      "elapsed_ms",
      "error",
      "output",
    ]),
  ];
}
