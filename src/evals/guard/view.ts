import { entrySection } from "../../report/blocks.js";
import {
  type Block,
  type Report,
  type Sheet,
  STATUS_OUTCOMES,
  STATUS_TONES,
  type Tone,
} from "../../report/document.js";
import { identityFacts } from "../../report/identity.js";
import { countOf } from "../../support/text.js";
import type { GuardRecord, Guardrail } from "./record.js";
import { type GuardSummary, summarizeGuard } from "./summary.js";
import type { GuardStatus } from "./verdict.js";

const TONES: Record<GuardStatus, Tone> = { ...STATUS_TONES, inconclusive: "unknown" };

const TEST_OUTCOMES = { ...STATUS_OUTCOMES, inconclusive: "skipped" } as const;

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
  return {
    title: `swapgate guard: ${summary.model}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      {
        type: "table",
        columns: [{ title: "Guardrail" }, { title: "Result" }, { title: "Finding" }],
        rows: guardrails.map(({ name, status, finding }) => [
          name,
          { tone: TONES[status], text: status },
          finding,
        ]),
      },
      ...evidenceBlocks(summary),
      { type: "facts", rows: [...identityFacts(record.header), ["Record", record.path]] },
    ],
    sheets: sheetsOf(summary, record),
    tests: guardrails.map(({ name, status, finding, evidence }) => ({
      suite: "guard",
      name,
      outcome: TEST_OUTCOMES[status],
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
  if (verdict === "fail")
    return {
      type: "verdict",
      tone: "bad",
      text: `Failed: ${failed.join(", ")}.`,
      reasons: [tally, ...reasons],
    };
  const tone = verdict === "undecided" ? "unknown" : reasons.length > 0 ? "caution" : "good";
  return { type: "verdict", tone, text: tally, reasons };
}

function evidenceBlocks({ guardrails }: GuardSummary): Block[] {
  const entries = guardrails
    .map(({ name, status, evidence }) => ({
      tone: TONES[status],
      title: name,
      lines: status === "fail" ? [...evidence, REMEDIES[name]] : evidence,
    }))
    .filter(({ lines }) => lines.length > 0);
  return entrySection("Evidence", entries);
}

function sheetsOf({ guardrails }: GuardSummary, { results }: GuardRecord): Sheet[] {
  const columns = [
    "id",
    "attempt",
    "finish_reason",
    "output_tokens",
    "elapsed_ms",
    "error",
    "output",
  ] as const;
  return [
    {
      name: "guardrails",
      columns: ["guardrail", "status", "finding", "evidence"],
      rows: guardrails.map(({ name, status, finding, evidence }) => [
        name,
        status,
        finding,
        evidence.join("\n"),
      ]),
    },
    {
      name: "probes",
      columns: [...columns],
      rows: results.map((result) => columns.map((key) => result[key])),
    },
  ];
}
