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
  choice: choiceSchema.nullable().optional(),
  note: z.string().max(NOTE_CHARACTERS).optional(),
});

/** The review is finished once the page has been sent the names. */
export function serveReview(review: Review, port: number): Promise<LocalPage<Reveal>> {
  const page = reviewPage();
  return serveLocalPage<Reveal>("review", port, (app, finish) =>
    app
      .get("/", (context) => context.html(page))
      .get("/pairs", (context) => context.json(review.blindPairs()))
      .get("/images/:sha256", (context) => {
        const image = review.image(context.req.param("sha256"));
        return image
          ? context.body(new Uint8Array(image.bytes), 200, { "Content-Type": image.type })
          : context.notFound();
      })
      .post("/vote", async (context) => {
        const ballot = ballotSchema.safeParse(parseJson(await context.req.text()));
        if (!ballot.success) throw new InputError("A vote needs an index, and a choice or a note.");
        return context.json(review.vote(ballot.data));
      })
      .post("/reveal", (context) => {
        const names = review.reveal();
        context.env.outgoing.once("close", () => finish(names));
        return context.json(names);
      }),
  );
}
