import { z } from "zod";
import type { Place, Screen } from "../browser/curate-messages.js";
import { type LocalPage, serveLocalPage } from "../local-page/server.js";
import { InputError, SwapgateError } from "../support/errors.js";
import { parseJson } from "../support/json.js";
import { printable } from "../support/printable.js";
import type { Curation } from "./curation.js";
import { decisionSchema } from "./decisions.js";
import { nextUndecided, rowsMatching, screenAt } from "./screen.js";
import { curatePage } from "./view/page.js";

const requestSchema = z.object({
  key: z.string().default(""),
  turn: z.int().min(1).default(1),
  version: z.string().default(""),
  filter: z.string().default(""),
  decision: z.unknown().optional(),
});

type Request = z.output<typeof requestSchema>;

/** Does what the page asked, and says where to go next. */
type Action = (curation: Curation, request: Request) => Promise<Partial<Place> & { notice?: string }>;

const ACTIONS: Record<string, Action> = {
  show: async () => ({}),
  decide: async (curation, request) => {
    const { data: decision, error } = decisionSchema.safeParse(request.decision);
    if (!decision) throw new InputError(error.issues[0]?.message ?? "That is no decision.");
    const next = nextUndecided(rowsMatching(await curation.rows(), request.filter), request.key);
    const notice = await curation.decide(request, decision);
    return decision.type === "keep" || decision.type === "drop" ? { notice, key: next, turn: 1 } : { notice };
  },
  undo: async (curation, request) => {
    const { key, summary } = curation.undo();
    return { key, turn: key === request.key ? request.turn : 1, notice: `Undone: ${summary}` };
  },
};

export function serveCuration(curation: Curation, port: number): Promise<LocalPage<void>> {
  const page = curatePage();
  // Checks can wait on the user's own code, and a second tab must not decide in that gap.
  let queue: Promise<unknown> = Promise.resolve();
  return serveLocalPage<void>("curate", port, (app, finish) => {
    app.get("/", (context) => context.html(page));
    app.post("/finish", (context) => {
      context.env.outgoing.once("close", () => finish());
      return context.json({});
    });
    for (const [name, action] of Object.entries(ACTIONS)) {
      app.post(`/${name}`, async (context) => {
        const request = requestSchema.safeParse(parseJson(await context.req.text()));
        if (!request.success) throw new InputError("The request names no place in the cases.");
        const screen = queue.then(() => respond(curation, action, request.data));
        queue = screen.catch(() => {});
        return context.json(await screen);
      });
    }
  });
}

async function respond(curation: Curation, action: Action, request: Request): Promise<Screen> {
  const refusals: string[] = [];
  const outcome = await action(curation, request).catch((error: unknown): Awaited<ReturnType<Action>> => {
    if (!(error instanceof SwapgateError)) throw error;
    refusals.push(`Nothing was saved. ${error.message} ${error.remedy ?? ""}`);
    return {};
  });
  const unreadable = curation.reload();
  const problems = refusals.length > 0 ? refusals : unreadable;
  return {
    ...(await screenAt(curation, { ...request, ...outcome })),
    notice: printable(outcome.notice ?? ""),
    problem: printable(problems.join("\n")),
    refused: refusals.length > 0,
  };
}
