import { InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { loadProject } from "../../api/project.js";
import type { Case } from "../../cases/case.js";
import { isConversation } from "../../cases/turns.js";
import { readConfig } from "../../config/config.js";
import { CACHE_STATES, cellsOf, LOAD_DEFAULTS, LOAD_LIMITS, PROMPT_LENGTHS } from "../../evals/load/plan.js";
import { LOAD_RECORD } from "../../evals/load/record.js";
import { type LoadPlan, runLoad } from "../../evals/load/run.js";
import { summarizeLoad } from "../../evals/load/summary.js";
import { loadReport } from "../../evals/load/view.js";
import { InputError } from "../../support/errors.js";
import { countOf } from "../../support/text.js";
import { EXIT } from "../exit.js";
import { type MeasureFlags, measureCommand, measuringCommand, subjectOf } from "../measure.js";
import { processOptions, type SuiteFlags, settingOptions, suiteOptions } from "../options.js";
import { milliseconds, names, numberIn, positiveInteger, seconds } from "../parsers.js";
import { terminal } from "../terminal.js";

interface LoadFlags extends MeasureFlags, SuiteFlags {
  concurrency?: number[];
  rate?: number[];
  prompt?: (typeof PROMPT_LENGTHS)[number][];
  withStop?: ("off" | "on")[];
  cache?: (typeof CACHE_STATES)[number][];
  requests?: number;
  longWords: number;
  maxTtft?: number;
  maxElapsed?: number;
  timeout: number;
  maxTime: number;
}

const duration = seconds(z.number().positive().max(1_000_000));

export const command = measuringCommand("load")
  .summary("measure latency and throughput when several requests arrive at once")
  .description(
    "Measures latency and throughput in each combination of concurrency, prompt length, stop sequence and prompt cache, and says whether the server queues requests or runs them in parallel.",
  )
  .examples(
    "swapgate load --model llama3.2:3b --max-ttft 2000 --export load/",
    "swapgate load --model llama3.2:3b --cases cases/ --rate 0.5,1,2 --requests 100",
  )
  .action(load);

command.group("Cells", [
  new Option("--concurrency <list>", `clients at once (default: ${LOAD_DEFAULTS.concurrency})`).argParser(
    listOf(numberIn(z.int().min(1).max(LOAD_LIMITS.inFlight))),
  ),
  new Option("--rate <list>", "requests a second, at random moments, in place of waiting clients").argParser(
    listOf(numberIn(z.number().min(0.001))),
  ),
  axis("--prompt <list>", "prompt lengths", PROMPT_LENGTHS).conflicts("cases"),
  axis("--with-stop <list>", 'without and with a stop sequence, "." unless --stop is given', ["off", "on"]),
  axis("--cache <list>", "prompt cache", CACHE_STATES),
  new Option(
    "--requests <n>",
    `in each cell (default: ${LOAD_DEFAULTS.fewestRequests}, ${LOAD_DEFAULTS.requestsAtARate} with --rate, or enough for two from each client and one for each case)`,
  ).argParser(positiveInteger),
  new Option("--long-words <n>", "length of the long prompt")
    .argParser(numberIn(z.int().min(1).max(LOAD_LIMITS.longWords)))
    .default(LOAD_DEFAULTS.longWords),
  new Option("--cases <path...>", "replay these cases in place of the built-in prompts"),
  ...suiteOptions().filter(({ long }) => long === "--allow-documents"),
]);
command.group("Limits", [
  new Option("--max-ttft <ms>", "your limit on time to first token").argParser(milliseconds),
  new Option("--max-elapsed <ms>", "your limit on total time (default: each case's limit_ms)").argParser(
    milliseconds,
  ),
  new Option("--timeout <seconds>", "count a request as an error after this")
    .argParser(duration)
    .default(LOAD_DEFAULTS.timeoutSeconds),
  new Option("--max-time <seconds>", "end the whole run after this")
    .argParser(duration)
    .default(LOAD_DEFAULTS.maxSeconds),
]);
command.group("Generation", settingOptions().map(withShorterReplies));
command.group("Memory", processOptions());

async function load(options: LoadFlags): Promise<void> {
  const config = readConfig(options.config);
  const cases = options.cases ? (await loadProject(options, config, terminal.control)).suite.cases : [];
  const subject = await subjectOf(command, config);
  const plan = { ...subject, ...planOf(options, cases) };
  const view = { kind: LOAD_RECORD, report: loadReport };
  const record = await measureCommand(command, subject, view, (model, writer) =>
    runLoad(model, plan, writer, terminal.control),
  );
  process.exitCode = summarizeLoad(record).errors > 0 ? EXIT.noVerdict : EXIT.done;
}

function planOf(options: LoadFlags, cases: Case[]): Omit<LoadPlan, "settings" | "process"> {
  const { rate, concurrency = rate ? [] : LOAD_DEFAULTS.concurrency } = options;
  if (rate && concurrency.length > 1)
    throw new InputError(
      "Beside --rate, --concurrency is a cap on requests in flight.",
      "Give it one number.",
    );
  const replays = cases.length > 0;
  const cells = cellsOf({
    concurrency: concurrency.length > 0 ? concurrency : [null],
    rate: rate ?? [null],
    prompt: replays ? ["cases"] : (options.prompt ?? PROMPT_LENGTHS),
    stop: (options.withStop ?? (replays && !options.stop ? ["off"] : ["off", "on"])).map(
      (state) => state === "on",
    ),
    cache: options.cache ?? CACHE_STATES,
  });
  const fewest = rate ? LOAD_DEFAULTS.requestsAtARate : LOAD_DEFAULTS.fewestRequests;
  const requests =
    options.requests ?? Math.max(fewest, cases.length, ...concurrency.map((clients) => 2 * clients));
  if (cells.length * requests > LOAD_LIMITS.requests) {
    throw new InputError(
      `${countOf(cells.length, "cell")} of ${countOf(requests, "request")} pass the limit of ${countOf(LOAD_LIMITS.requests, "request")} in a run.`,
      "Lower --requests, or choose fewer cells.",
    );
  }
  if (requests < cases.length) terminal.warn(`Only the first ${requests} of ${cases.length} cases are sent.`);
  const conversations = cases.filter(isConversation).length;
  if (conversations > 0) {
    const which = `${countOf(conversations, "case")} with follow-ups or tool results`;
    terminal.warn(`Of ${which}, only the first request is sent. Later turns would add to the load.`);
  }
  return {
    cells,
    cases,
    requests,
    longWords: options.longWords,
    limits: { ttft_ms: options.maxTtft ?? null, elapsed_ms: options.maxElapsed ?? null },
    timeoutMs: options.timeout * 1000,
    maxSeconds: options.maxTime,
  };
}

function listOf<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...new Set([...earlier, ...names(text).map(parse)])];
}

function axis(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, `${description} (default: ${choices})`).argParser(
    listOf((text) => {
      if (!choices.includes(text)) throw new InvalidArgumentError(`Choose from: ${choices.join(", ")}.`);
      return text;
    }),
  );
}

function withShorterReplies(option: Option): Option {
  if (option.long === "--max-tokens")
    option.description = option.description.replace(/\d+/, `${LOAD_DEFAULTS.maxTokens}, or $& with --cases`);
  return option;
}
