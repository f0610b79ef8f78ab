import { DEFAULT_HOST, parseAddress } from "../http/address.js";
import { type Call, HttpClient } from "../http/client.js";
import { ModelError } from "../model.js";
import type { ServerChoices } from "../server.js";

type Route = (path: string, call: Call) => [string, Call];

/** Reaches one model behind a server that has many, as if that model had a server to itself. */
export class RoutedClient extends HttpClient {
  readonly #route: Route;

  constructor(choices: ServerChoices, route: Route) {
    super(parseAddress(choices.host ?? DEFAULT_HOST), choices);
    this.#route = route;
  }

  override async *stream(path: string, call: Call): AsyncGenerator<string> {
    try {
      yield* super.stream(...this.#route(path, call));
    } catch (error) {
      if (!(error instanceof ModelError && /model is not loaded/.test(error.message))) throw error;
      throw new ModelError(
        "busy",
        `${this.host} unloaded the model.`,
        "Keep other clients off it during a run.",
      );
    }
  }
}
