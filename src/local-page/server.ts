import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { InputError, messageOf, SetupError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";

const LOOPBACK = "127.0.0.1";
const BODY_BYTES = 64 * 1024;

type Environment = { Bindings: HttpBindings };

/** Adds a page's routes. They call `finish` once the user has ended the sitting. */
type Routes<Outcome> = (app: Hono<Environment>, finish: (outcome: Outcome) => void) => unknown;

export interface LocalPage<Outcome> {
  /** With its token. */
  url: string;
  finished: Promise<Outcome>;
  close(): void;
}

/** Serves a command's page on loopback, to that page alone. Port 0 takes any free one. */
export async function serveLocalPage<Outcome>(
  command: string,
  port: number,
  addRoutes: Routes<Outcome>,
): Promise<LocalPage<Outcome>> {
  const token = randomBytes(24).toString("base64url");
  const app = new Hono<Environment>()
    .use(secureHeaders({ xFrameOptions: "DENY", referrerPolicy: "same-origin" }))
    .use(
      ownPageOnly(command, token),
      bodyLimit({ maxSize: BODY_BYTES, onError: (context) => context.text("Too long.", 413) }),
    )
    .onError((error, context) => context.text(error.message, error instanceof InputError ? 400 : 500));
  const finished = new Promise<Outcome>((resolve) => addRoutes(app, resolve));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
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
    finished,
    close: () => server.close().closeAllConnections(),
  };
}

/** Host stops a site whose name was pointed at loopback, Origin other pages, and the token other users. */
function ownPageOnly(command: string, token: string): MiddlewareHandler<Environment> {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));
  return async (context, next) => {
    const { host = "", origin } = context.req.header();
    const port = context.env.incoming.socket.localPort;
    context.header("Cache-Control", "no-store");
    if (![`${LOOPBACK}:${port}`, `localhost:${port}`].includes(host)) {
      return context.text(`This page is served only as ${LOOPBACK}:${port}.`, 403);
    }
    if (origin !== `http://${host}` && (origin !== undefined || context.req.method !== "GET")) {
      return context.text(`Only the ${command} page itself may ask this.`, 403);
    }
    if (!timingSafeEqual(digest(context.req.query("token") ?? ""), digest(token))) {
      return context.text(
        `Open the whole address that swapgate ${command} printed; it changes at each start.`,
        403,
      );
    }
    return next();
  };
}
