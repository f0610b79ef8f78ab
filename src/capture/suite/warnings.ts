import type { Settings } from "../../models/settings.js";
import { stringifyJson } from "../../support/json.js";
import { countOf } from "../../support/text.js";
import type { Exchange } from "../exchange.js";

const CHARACTERS_PER_TOKEN = 4;

/** Where a run with these settings would not give a job the room that its app did. */
export function roomWarnings(
  job: string,
  exchanges: readonly Exchange[],
  run: Pick<Settings, "context" | "max_tokens">,
): string[] {
  const most = (measure: (exchange: Exchange) => number): number =>
    exchanges.reduce((max, one) => Math.max(max, measure(one)), 0);
  const asked = most(({ request }) => request.settings.context ?? 0);
  const needed = most((exchange) => promptTokens(exchange) + answerTokens(exchange));
  const written = most((exchange) => (exchange.request.settings.max_tokens ? 0 : answerTokens(exchange)));
  const context = `but a run has ${run.context}. Run with --context ${Math.max(asked, roundedUp(needed))}, or set it in swapgate.yaml.`;
  const warnings: string[] = [];
  if (asked > run.context) warnings.push(`${job}: the app used a context of ${asked} tokens, ${context}`);
  else if (needed > run.context)
    warnings.push(`${job}: an exchange needs a context of about ${countOf(needed, "token")}, ${context}`);
  if (written > run.max_tokens) {
    warnings.push(
      `${job}: a stored answer has about ${countOf(written, "token")}, but a run stops at ${run.max_tokens}. Run with --max-tokens ${roundedUp(written * 1.5)}.`,
    );
  }
  return warnings;
}

/** As the server counted them, or else by a rule of thumb. */
function promptTokens({ request: { messages, tools, documents }, answers }: Exchange): number {
  const counted = answers.find((answer) => answer.promptTokens)?.promptTokens;
  const characters = stringifyJson([
    messages.map(({ content, tool_calls }) => [content, tool_calls]),
    tools,
    documents,
  ]).length;
  return Math.round(counted ?? characters / CHARACTERS_PER_TOKEN);
}

function answerTokens({ answers }: Exchange): number {
  return Math.round(Math.max(0, ...answers.map(({ answer }) => answer.length)) / CHARACTERS_PER_TOKEN);
}

function roundedUp(tokens: number): number {
  return 2 ** Math.ceil(Math.log2(tokens));
}
