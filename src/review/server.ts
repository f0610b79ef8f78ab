import { z } from "zod";
import type { Reveal } from "../browser/review-messages.js";
import { type LocalPage, serveLocalPage } from "../local-page/server.js";
import { choiceSchema } from "../records/votes.js";
import { InputError } from "../support/errors.js";
import { parseJson } from "../support/json.js";
import { NOTE_CHARACTERS, reviewPage } from "./page.js";
import type { Review } from "./review.js";

const ballotSchema = z.object({
  index: z.int(),
  choice: choiceSchema,
  note: z.string().max(NOTE_CHARACTERS),
});

/** It is finished once the page has been sent the names. */
export function serveReview(review: Review, port: number): Promise<LocalPage<Reveal>> {
  const page = reviewPage();
  return serveLocalPage<Reveal>("review", port, (app, finish) =>
    app
      .get("/", (context) => context.html(page))
      .get("/pairs", (context) => context.json(review.blindPairs()))
      .post("/vote", async (context) => {
        const ballot = ballotSchema.safeParse(parseJson(await context.req.text()));
        if (!ballot.success) throw new InputError("A vote needs an index, a choice and a note.");
        review.vote(ballot.data);
        return context.json({});
      })
      .post("/reveal", (context) => {
        const names = review.reveal();
        context.env.outgoing.once("close", () => finish(names));
        return context.json(names);
      }),
  );
}
