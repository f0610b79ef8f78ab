import { Command } from "commander";
import { GATE_RECORD, type GateRecord } from "../../evals/gate/record.js";
import { readFinished } from "../../records/read.js";
import { claimVotes, runId, votesPath } from "../../records/votes.js";
import { type AnswerPair, selectPairs } from "../../review/pairs.js";
import { Review } from "../../review/review.js";
import { serveReview } from "../../review/server.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { countOf } from "../../support/text.js";
import { hostPage, portOption } from "../local-page.js";
import { example } from "../options.js";
import { terminal } from "../terminal.js";

interface ReviewFlags {
  all?: boolean;
  port?: number;
}

export const command = new Command("review")
  .summary("judge two models' answers side by side, blind, in a browser")
  .description(
    "Serves a page on this machine with the answers that both models passed, names hidden and sides shuffled. Votes are kept in reviews/, and swapgate compare shows their tally.",
  )
  .argument("<a>", "a record of swapgate run")
  .argument("<b>", "another")
  .option("--all", 'every case, not only those marked "review"')
  .addOption(portOption())
  .addHelpText("after", example("swapgate review runs/llama.jsonl runs/qwen.jsonl"))
  .action(run);

async function run(a: string, b: string, { all = false, port = 0 }: ReviewFlags): Promise<void> {
  const records = [await readFinished(a, GATE_RECORD), await readFinished(b, GATE_RECORD)] as const;
  if (runId(records[0].header) === runId(records[1].header)) {
    throw new InputError(`${a} and ${b} hold the same run.`, "Give the records of two runs.");
  }
  const pairs = pairsToJudge(records, all);
  const release = claimVotes(votesPath(...records));
  try {
    await host(new Review(records, pairs), port);
  } finally {
    release();
  }
}

function pairsToJudge(records: readonly [GateRecord, GateRecord], all: boolean): AnswerPair[] {
  const { pairs, leftOut } = selectPairs(records, all);
  const reasons = [...groupBy(leftOut, ({ reason }) => reason)].map(
    ([reason, cases]) => `${countOf(cases.length, "case")} ${reason}`,
  );
  const omissions = reasons.length > 0 ? ` Left out: ${reasons.join(", ")}.` : "";
  if (pairs.length === 0) {
    throw new InputError(
      `There is nothing to review.${omissions}`,
      all ? undefined : 'Mark cases with "review": true, or add --all.',
    );
  }
  terminal.note(`${countOf(pairs.length, "case")} to review.${omissions}`);
  return pairs;
}

/** Serves the page until the names are revealed, or until Ctrl-C. */
async function host(review: Review, port: number): Promise<void> {
  const page = await serveReview(review, port);
  terminal.resumeHint = `Votes are kept in ${review.path}; the same command continues.`;
  const { counts } = await hostPage(page, "vote");
  for (const { name, votes } of counts) terminal.say(`${name}: ${countOf(votes, "vote")}`);
}
