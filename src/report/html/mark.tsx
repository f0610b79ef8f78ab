import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { TONE_SYMBOLS, type Tone } from "../document.js";

/** Text with its tone as a symbol, so that colour is never the only sign. */
export function Marked({ tone, text }: { tone: Tone; text: Child }): JSX.Element {
  return (
    <span class={`marked ${tone}`}>
      <span class="symbol">{TONE_SYMBOLS[tone]}</span> <span>{text}</span>
    </span>
  );
}
