import { resumeCommand } from "../../../records/record.js";
import { cautions, conclusion } from "../../../report/blocks.js";
import type { Block, Tone } from "../../../report/document.js";
import { intervalText, roughly, valueText } from "../../../report/metrics.js";
import { points } from "../../../report/units.js";
import { countOf } from "../../../support/text.js";
import type { AblateSummary, VariantSummary } from "../summary.js";

const TONES: Record<NonNullable<VariantSummary["verdict"]>, Tone> = {
  better: "good",
  worse: "bad",
  equivalent: "caution",
  not_distinguishable: "unknown",
};

export function toneOf({ verdict }: VariantSummary): Tone {
  return verdict ? TONES[verdict] : "unknown";
}

/** What the items are called. */
export function nounOf({ task }: AblateSummary): "item" | "case" {
  return task === null ? "case" : "item";
}

export function verdictOf(summary: AblateSummary, path: string): Block {
  const { finished, winner, variants } = summary;
  if (!finished) {
    const reason = `Continue it with: ${resumeCommand("ablate", path)}`;
    return conclusion("unknown", "This run is unfinished, so it has no verdict", [reason]);
  }
  const others = variants.slice(1);
  const reasons = others.map((variant) => sentence(variant, summary));
  const better = others.filter(({ verdict }) => verdict === "better").length;
  if (winner) {
    const text =
      better > 1
        ? `${winner} gains most, of ${better} variants that beat the baseline`
        : `${winner} beats the baseline`;
    return conclusion("good", text, reasons);
  }
  return others.some(({ verdict }) => verdict === "not_distinguishable")
    ? conclusion("unknown", "No variant is shown to beat the baseline", reasons)
    : conclusion("caution", "No variant beats the baseline", reasons);
}

export function sentence(variant: VariantSummary, summary: AblateSummary): string {
  const { name, n, verdict, delta, items_saved } = variant;
  if (!verdict || !delta) return `${name} has no verdict yet.`;
  const noun = nounOf(summary);
  const standing = {
    better: "better than",
    worse: "worse than",
    equivalent: `within ${((summary.until_decided?.margin ?? 0) * 100).toFixed(1)} points of`,
    not_distinguishable: "not distinguishable from",
  }[verdict];
  const figures = `${valueText("acc", delta, points)} points, ${intervalText("acc", delta, points)}`;
  const finding = `${name} is ${standing} the baseline on ${countOf(n, noun)} (${figures})`;
  if (verdict === "not_distinguishable") return `${finding}; ${outlook(variant, noun)}.`;
  return items_saved > 0 ? `${finding}; stopping saved ${countOf(items_saved, noun)}.` : `${finding}.`;
}

function outlook({ items_to_settle, delta }: VariantSummary, noun: string): string {
  if (delta?.value === null) return `some ${noun}s have no outcome`;
  if (items_to_settle === null) return `there is no gap for more ${noun}s to settle`;
  return `about ${countOf(roughly(items_to_settle), noun)} would settle a gap of this size`;
}

export function caveats(summary: AblateSummary): Block[] {
  const noun = nounOf(summary);
  return summary.variants.flatMap(({ name, errors, undecided, truncated }) =>
    cautions(
      [
        errors > 0 &&
          `${countOf(errors, noun)} had an error; the ranges cover both outcomes. --resume tries again, with the same settings.`,
        undecided > 0 &&
          `the server's list of likeliest tokens cannot decide ${countOf(undecided, noun)}; the ranges cover both outcomes.`,
        truncated > 0 &&
          `${countOf(truncated, "prompt")} lost the beginning to fit the context. Raise --context.`,
      ].map((note) => note && `${name}: ${note}`),
    ),
  );
}

export function methodNote({ until_decided, variants }: AblateSummary): string {
  const others = countOf(variants.length - 1, "variant");
  return until_decided
    ? `The change is in points. Its interval allows for stopping early and for trying ${others}; that of the accuracy does not.`
    : `The change is in points, on the same items. p is how often chance alone would give so large a change. Adjusted for trying ${others}, it decides.`;
}
