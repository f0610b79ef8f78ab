// Chat, raw text and log-likelihoods. Usage: node call-a-model.js [MODEL]
import { openModel } from "swapgate";

const model = await openModel({
  model: process.argv[2] ?? "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
  settings: { max_tokens: 24 },
});

try {
  const reply = await model.chat("What is the capital of France?", { settings: { stop: ["."] } });
  console.log(`chat: ${reply.answer} (${reply.outputTokens} tokens)`);

  const { answer } = await model.complete("one, two, three,", { settings: { max_tokens: 4 } });
  console.log(`raw text:${answer}`);

  const cities = [" Paris", " Rome"];
  const outcomes = await model.loglikelihood(
    cities.map((continuation) => ({ context: "The capital of France is", continuation })),
  );
  for (const [index, outcome] of outcomes.entries()) {
    if ("error" in outcome) throw new Error(outcome.error);
    // Where a server shows only its likeliest tokens, a value can be just an upper bound.
    const { logprob, exact } = outcome.value;
    console.log(`log-likelihood of${cities[index]}: ${exact ? "" : "at most "}${logprob.toFixed(2)}`);
  }
} finally {
  await model.close();
}
