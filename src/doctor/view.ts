import type { Inventory } from "../models/inventory.js";
import type { Header } from "../records/header.js";
import { type Block, type Report, STATUS_TONES } from "../report/document.js";
import { identityFacts, serverName } from "../report/identity.js";
import { duration, memory, percent, speed } from "../report/units.js";
import { MEBIBYTE } from "../support/limits.js";
import { countOf, excerpt } from "../support/text.js";
import type { Diagnosis } from "./diagnose.js";

type Row = [string, string];

const NOT_SAID = "the server does not say";

/** `next` is the command to type now, for the JSON. */
export function doctorReport(diagnosis: Diagnosis, header: Header, next: string): Report {
  const { ready, problems, model } = diagnosis;
  const entries = problems.map(({ severity, cause, remedy }) => ({
    tone: STATUS_TONES[severity],
    title: cause,
    lines: remedy ? [remedy] : [],
  }));
  const caveat = problems.length > 0 ? `, with ${countOf(problems.length, "warning")}` : "";
  const tone = !ready ? "bad" : caveat ? "caution" : "good";
  return reportOf(`swapgate doctor: ${model.name}`, { ...diagnosis, next: ready ? next : null }, [
    { type: "verdict", tone, text: ready ? `Ready${caveat}.` : "Not ready.", reasons: [] },
    { type: "entries", entries, shownInText: entries.length },
    {
      type: "facts",
      rows: [...identityFacts(header).filter(([label]) => label !== "Settings"), ...setUpFacts(diagnosis)],
    },
    { type: "facts", rows: sampleFacts(diagnosis) },
  ]);
}

export function inventoryReport({ server, models }: Inventory, next: string): Report {
  const installed = models.map((model) => model.name);
  const name = serverName(server);
  const text = `${name} answers at ${server.host}, with ${countOf(installed.length, "model")}.`;
  const hasSizes = models.some(({ bytes }) => bytes !== null);
  const table: Block = {
    type: "table",
    columns: [{ title: "Installed" }, ...(hasSizes ? [{ title: "Size" }] : [])],
    rows: models.map(({ name, bytes }) => (hasSizes ? [name, memory(bytes && bytes / MEBIBYTE)] : [name])),
  };
  return reportOf("swapgate doctor", { server, installed, next }, [
    { type: "verdict", tone: installed.length > 0 ? "good" : "caution", text, reasons: [] },
    ...(installed.length > 0 ? [table] : []),
  ]);
}

function reportOf(title: string, json: object, blocks: Block[]): Report {
  return { title, json, blocks, sheets: [], tests: [] };
}

function setUpFacts(diagnosis: Diagnosis): Row[] {
  const { placement, gpu_share, has_chat_template, scoring, settings, free_gpu_memory_mb: onGpu } = diagnosis;
  const places = { gpu: "GPU", cpu: "CPU", split: `split, ${percent(gpu_share, 0)} on the GPU` };
  const { peak_memory_mb: peak, memory_note: note } = diagnosis;
  return [
    ["Runs on", placement ? places[placement] : NOT_SAID],
    ["Memory used", peak !== null && note ? `${memory(peak)}. ${note}` : memory(peak)],
    [
      "Memory left",
      memory(diagnosis.free_memory_mb) + (onGpu === null ? "" : `, and ${memory(onGpu)} on the GPU`),
    ],
    ["Context", settings.context === null ? NOT_SAID : countOf(settings.context, "token")],
    ["Template", has_chat_template === null ? NOT_SAID : has_chat_template ? "present" : "missing"],
    ["Scoring", `${scoring.method} (${scoring.source}). ${scoring.reason}`.trim()],
  ];
}

function sampleFacts(diagnosis: Diagnosis): Row[] {
  const answer = (value: boolean | null): string => (value === null ? "unknown" : value ? "yes" : "no");
  return [
    ["Repeatable", answer(diagnosis.repeatable)],
    ["Follows instructions", answer(diagnosis.follows_instructions)],
    ["Loading", duration(diagnosis.load_ms)],
    ["First token", duration(diagnosis.ttft_ms)],
    ["Speed", speed(diagnosis.tokens_per_second)],
    ...diagnosis.samples.map(
      ({ output, elapsed_ms }, index): Row => [
        `Sample ${index + 1}`,
        `"${excerpt(output, 60)}" (${duration(elapsed_ms)})`,
      ],
    ),
  ];
}
