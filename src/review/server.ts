import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { z } from "zod";
import type { Reveal } from "../browser/review-messages.js";
import { choiceSchema } from "../records/votes.js";
import { InputError, messageOf, SetupError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { parseJson } from "../support/json.js";
import { NOTE_CHARACTERS, reviewPage } from "./page.js";
import type { Review } from "./review.js";

const LOOPBACK = "127.0.0.1";
const BODY_BYTES = 64 * 1024;

const ballotSchema = z.object({
  index: z.int(),
  choice: choiceSchema,
  note: z.string().max(NOTE_CHARACTERS),
});

type Environment = { Bindings: HttpBindings };

export interface ReviewServer {
  /** With its token. */
  url: string;
  /** Settles once the page has been sent the names. */
  revealed: Promise<Reveal>;
  close(): void;
}

/** Port 0 takes any free one. */
export async function serveReview(review: Review, port: number): Promise<ReviewServer> {
  const token = randomBytes(24).toString("base64url");
  const server = createServer();
  const revealed = new Promise<Reveal>((resolve) => {
    const app = routes(review, token, resolve);
    server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  });
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw new SetupError(
      `Cannot listen on port ${port}: ${messageOf(error)}.`,
      "Name another with --port, or leave that out to take any free one.",
    );
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    revealed,
    close: () => server.close().closeAllConnections(),
  };
}

function routes(review: Review, token: string, onRevealed: (names: Reveal) => void): Hono<Environment> {
  const page = reviewPage();
  return new Hono<Environment>()
    .use(secureHeaders({ xFrameOptions: "DENY", referrerPolicy: "same-origin" }))
    .use(
      ownPageOnly(token),
      bodyLimit({ maxSize: BODY_BYTES, onError: (context) => context.text("Too long.", 413) }),
    )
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
      context.env.outgoing.once("close", () => onRevealed(names));
      return context.json(names);
    })
    .onError((error, context) => context.text(error.message, error instanceof InputError ? 400 : 500));
}

/** Host stops a site whose name was pointed at loopback, Origin other pages, and the token other users. */
function ownPageOnly(token: string): MiddlewareHandler<Environment> {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));
  return async (context, next) => {
    const { host = "", origin } = context.req.header();
    const port = context.env.incoming.socket.localPort;
    context.header("Cache-Control", "no-store");
    if (![`${LOOPBACK}:${port}`, `localhost:${port}`].includes(host)) {
      return context.text(`This page is served only as ${LOOPBACK}:${port}.`, 403);
    }
    if (origin !== `http://${host}` && (origin !== undefined || context.req.method !== "GET")) {
      return context.text("Only the review page itself may ask this.", 403);
    }
    if (!timingSafeEqual(digest(context.req.query("token") ?? ""), digest(token))) {
      return context.text(
        "Open the whole address that swapgate review printed; it changes at each start.",
        403,
      );
    }
    return next();
  };
}
