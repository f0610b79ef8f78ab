import type { QuantSummary } from "../summary.js";

/** Short names, the reference's first. File names differ only at their ends, which a chart would cut off. */
export function labelsOf({ reference, models }: QuantSummary): string[] {
  const all = [reference, ...models];
  const names = all.map(({ model }) => model);
  const choices = [
    all.map(({ quantization }) => quantization ?? ""),
    names.map((name) => name.replace(/^.*[/\\]|\.gguf$/gi, "")),
    names,
  ];
  const distinct = choices.find((labels) => !labels.includes("") && new Set(labels).size === all.length);
  return distinct ?? names.map((name, index) => (index === 0 ? name : `${name} (${index})`));
}
