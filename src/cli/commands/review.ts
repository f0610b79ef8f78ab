import { GATE_RECORD, type GateRecord } from "../../evals/gate/record.js";
import { readFinished } from "../../records/read.js";
import { claimVotes, runId, votesPath } from "../../records/votes.js";
import { type AnswerPair, selectPairs } from "../../review/pairs.js";
import { Review } from "../../review/review.js";
import { serveReview } from "../../review/server.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { countOf } from "../../support/text.js";
import { commandLine } from "../command-line.js";
import { hostPage, portOption } from "../local-page.js";
import { jsonOption } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface ReviewFlags {
  all?: boolean;
  port?: number;
}

export const command = new Subcommand("review")
  .summary("judge two models' answers side by side, blind, in a browser")
  .description(
    "Serves a page on this machine with the answers that both models passed, names hidden and sides shuffled. Votes are kept in reviews/, and swapgate compare shows their tally.",
  )
  .argument("<a>", "a record of swapgate run")
  .argument("<b>", "another")
  .option("--all", 'every case, not only those marked "review"')
  .addOption(portOption())
  .addOption(jsonOption())
  .examples("swapgate review runs/llama.jsonl runs/qwen.jsonl")
  .action(run);

async function run(a: string, b: string, flags: ReviewFlags): Promise<void> {
  const records = [await readFinished(a, GATE_RECORD), await readFinished(b, GATE_RECORD)] as const;
  if (runId(records[0].header) === runId(records[1].header)) {
    throw new InputError(`${a} and ${b} hold the same run.`, "Give the records of two runs.");
  }
  const pairs = pairsToJudge(records, flags.all ?? false);
  const release = claimVotes(votesPath(...records));
  try {
    const review = new Review(records, pairs);
    const page = await serveReview(review, flags.port ?? 0);
    terminal.setResume(commandLine("review", [a, b], flags));
    const reveal = await hostPage(page, `vote in ${review.path}`);
    terminal.setJson(reveal);
    for (const { name, votes } of reveal.counts) terminal.say(`${name}: ${countOf(votes, "vote")}`);
    terminal.setNext(commandLine("compare", [a, b]), "See the tally beside the verdict.");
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
      all ? undefined : 'Add --all, or mark cases with "review": true and apply that with swapgate rescore.',
    );
  }
  terminal.note(`${countOf(pairs.length, "case")} to review.${omissions}`);
  return pairs;
}
