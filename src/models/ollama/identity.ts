import { sha256, sha256OfJson } from "../../support/hash.js";
import type { ModelIdentity } from "../model.js";
import { blobPathOf, type InstalledModel, type ModelDetails } from "./api.js";

export function identifyOllama(
  name: string,
  installed: InstalledModel,
  details: ModelDetails,
): ModelIdentity {
  const hash = blobPathOf(details)?.slice(-64) ?? installed.digest?.replace("sha256:", "");
  // Some models are rendered by code built into Ollama, and show only a bare template.
  const renderer = instructions(details, "RENDERER")[0]?.split("\n")[0] ?? "";
  const system = instructions(details, "SYSTEM")[0] ?? "";
  const hasTemplate = renderer !== "" || !/^\s*(\{\{\s*\.Prompt\s*\}\})?\s*$/.test(details.template);
  return {
    name,
    served: installed.name,
    digest: hash ? `sha256:${hash}` : null,
    quantization: details.details?.quantization_level || null,
    template_hash: hasTemplate ? sha256(renderer + details.template + system) : null,
    additions_hash: additionsHash(details),
    dated_template: /\b(currentDate|yesterdayDate|strftime_now)\b/i.test(details.template),
  };
}

/** `ollama create` can change all of these and leave the weights file and the template as they were. */
function additionsHash(details: ModelDetails): string {
  const sortedLines = (lines: string[]): string[] =>
    lines.map((line) => line.trim().replace(/\s+/, " ")).sort();
  return sha256OfJson({
    // Adapters and projectors, by content: the folder that holds them is no part of the model.
    layers: [...details.modelfile.matchAll(/^(?:FROM|ADAPTER) (?:.*sha256-)?(.*)$/gm)]
      .slice(1)
      .map(([, layer]) => layer),
    // Ollama lists parameters in another order each time.
    parameters: sortedLines(details.parameters.split("\n")),
    modelfileParameters: sortedLines(details.modelfile.match(/^PARAMETER .*/gm) ?? []),
    turns: instructions(details, "SYSTEM|MESSAGE|PARSER").map((text) => text.trim()),
  });
}

/** Each instruction of the Modelfile with one of these keywords, up to the next instruction. */
function instructions({ modelfile }: ModelDetails, keywords: string): string[] {
  const pattern = new RegExp(`^(?:${keywords}) [\\s\\S]*?(?=^[A-Z]+ |(?![\\s\\S]))`, "gm");
  return modelfile.match(pattern) ?? [];
}
