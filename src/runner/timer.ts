import { schemaErrors } from "../cases/json-schema.js";
import { type Finding, fault } from "../checks/finding.js";
import type { ProcessChoice } from "../machine/memory/locate.js";
import { type Generation, generate, type Reading, stoppedBeforeAnswer } from "../models/generate.js";
import { type Model, ModelError, type Request } from "../models/model.js";
import { defectIn, FORMAT_IGNORED } from "../models/reply/defects.js";
import type { Settings } from "../models/settings.js";
import { parseExactJson } from "../support/json.js";
import type { Control } from "../support/progress.js";
import { type Measurement, measurementOf, UNMEASURED } from "./measurement.js";
import { type CacheClearing, type CacheMode, PromptCache } from "./prompt-cache.js";
import { greet, loadAndWarm, opensThought, type WarmModel } from "./warm.js";

/** A load time this far above the usual means that the server had unloaded the model, perhaps for another client. */
const RELOAD_MS = 750;

export interface TimerOptions extends Control {
  process: ProcessChoice;
  promptCache?: CacheMode;
  /** How many cases the caller runs at once. Above 1, nothing is abandoned, and no cache is prepared. */
  concurrency?: number;
  /** The server is under test, so swapgate applies no stop strings and looks for no set-up faults in a reply. */
  testsServer?: boolean;
}

export interface Timing {
  limitMs: number | undefined;
  /** It opens a case, so the prompt cache must be as the run has chosen. */
  isFirst: boolean;
}

export interface Timed {
  measurement: Measurement;
  /** Why there is no reply that can be judged. */
  finding?: Finding;
}

/** Keeps one model loaded and warm, and measures requests to it. Faults are thrown. */
export class RequestTimer {
  readonly #model: Model;
  readonly #settings: Settings;
  readonly #options: TimerOptions;
  readonly #cache: PromptCache;
  readonly #concurrency: number | undefined;
  #warm: Promise<WarmModel> | undefined;
  #opensThought: boolean | undefined;
  #hasWarnedOfStops = false;

  constructor(model: Model, settings: Settings, options: TimerOptions) {
    const { promptCache = "cold", concurrency = 1 } = options;
    this.#model = model;
    this.#settings = settings;
    this.#options = options;
    this.#cache = new PromptCache(model.coldCache, promptCache);
    this.#concurrency = concurrency > 1 ? concurrency : undefined;
  }

  get isWarm(): boolean {
    return this.#warm !== undefined;
  }

  ready(): Promise<WarmModel> {
    this.#warm ??= loadAndWarm(this.#model, this.#settings, this.#options.process, this.#options).catch(
      (error: unknown) => {
        this.requireWarmUp();
        throw error;
      },
    );
    return this.#warm;
  }

  /** Has the next request load and warm the model first, as after a fault that may have restarted the server. */
  requireWarmUp(): void {
    this.#warm = undefined;
  }

  async #emptyCache(): Promise<CacheClearing> {
    const { coldCache } = this.#model;
    if (coldCache === "switch") return "switched_off";
    if (coldCache === "none") return "not_cleared";
    this.requireWarmUp();
    return (await this.#model.unload()) ? "reloaded" : "not_cleared";
  }

  async startPass(): Promise<CacheClearing> {
    this.#cache.forget();
    const clearing = await this.#emptyCache();
    return this.#options.promptCache === "warm" ? "warm" : clearing;
  }

  async measure(request: Request, timing: Timing): Promise<Timed> {
    const reading = await this.#readingFor(request);
    const timed = await this.#time(request, timing, reading);
    if (reading.stops !== "both" || !stoppedBeforeAnswer(timed.generation)) return timed;
    return this.#time(request, timing, { stops: "client" });
  }

  async #readingFor({ settings }: Request): Promise<Reading> {
    if (settings.stop.length === 0 || this.#options.testsServer || this.#model.stopsAnswerOnly)
      return { stops: "server" };
    if ((await this.ready()).reasons) return { stops: "client" };
    return (await this.#isThoughtOpen(settings))
      ? { stops: "client", isThoughtOpen: true }
      : { stops: "both" };
  }

  /** Reasoning that the template has opened looks like an answer until it closes, which takes a longer greeting to see. */
  async #isThoughtOpen({ think }: Settings): Promise<boolean> {
    const { reasons, loaded } = await this.ready();
    if (reasons || loaded.canThink !== null || think !== this.#settings.think) return false;
    this.#opensThought ??= await opensThought(this.#model, this.#settings, this.#options.signal);
    return this.#opensThought;
  }

  async #time(
    request: Request,
    timing: Timing,
    reading: Reading,
  ): Promise<Timed & { generation: Generation }> {
    if (timing.isFirst && !this.#concurrency) await this.#prepareCache(request);
    const warm = await this.ready();
    const abandonAfterMs = timing.limitMs && !this.#concurrency ? 2 * timing.limitMs : undefined;
    const { value, memory } = await warm.meter.during(() =>
      generate(this.#model, request, { ...reading, abandonAfterMs }),
    );
    const processEnded = warm.meter.unmeasurable === null && memory.peak_memory_mb === null;
    if (processEnded || (!this.#concurrency && value.loadMs > 3 * warm.idleLoadMs + RELOAD_MS))
      throw new ModelError(
        "busy",
        "The server had to load the model again.",
        "Keep other clients off it during a run.",
      );
    // Some backends cannot stop at once. Warming again keeps the next case out of their queue.
    if (value.finish === "abandoned") this.requireWarmUp();
    if (value.ranPastStop) this.#warnOfStops();

    const isUnclosed = value.finish === "length" && value.reasoning === "" && !this.#options.testsServer;
    const isAllReasoning = isUnclosed && (await this.#isThoughtOpen(request.settings));
    const generation = isAllReasoning
      ? { ...value, answer: "", reasoning: value.answer, firstAnswerMs: null }
      : value;
    const measurement = { ...measurementOf(generation, memory, warm), concurrency: this.#concurrency };
    const finding = this.#options.testsServer ? undefined : setupFaultIn(generation, request, warm);
    if (!finding) return { generation, measurement };
    // The text stays for people to read. Without an ending, it is never judged, now or later.
    const { output, reasoning } = measurement;
    return { generation, finding, measurement: { ...UNMEASURED, output, reasoning } };
  }

  async #prepareCache(request: Request): Promise<void> {
    const preparation = this.#cache.prepareFor(request);
    if (preparation === undefined) return;
    if (preparation === "reload") await this.#emptyCache();
    await this.ready();
    if (preparation === "reload") return;
    const { settings, signal } = request;
    await greet(this.#model, {
      ...preparation,
      settings: { ...settings, max_tokens: 1 },
      cold: false,
      signal,
    });
  }

  #warnOfStops(): void {
    if (this.#hasWarnedOfStops) return;
    this.#hasWarnedOfStops = true;
    const text =
      "The server did not apply the stop strings, so swapgate cut the answers. Your app would have to as well.";
    this.#options.onProgress?.({ type: "warning", text });
  }
}

function setupFaultIn(reply: Generation, request: Request, { loaded }: WarmModel): Finding | undefined {
  const defect = defectIn(reply, request);
  if (defect) return fault(defect.code, defect.explanation);
  // Even servers that constrain output skip some keywords. So an answer that breaks its schema is blamed on the
  // server only if that server is known to ignore formats.
  const { format } = request;
  if (!loaded.mayIgnoreFormat || typeof format !== "object" || reply.finish !== "stop") return undefined;
  const value = parseExactJson(reply.answer);
  const breaches = value !== undefined && schemaErrors(format, value).length > 0;
  return breaches ? fault("format_ignored", `The answer breaks its schema, so ${FORMAT_IGNORED}`) : undefined;
}
