import { listGpus } from "../machine/gpu.js";
import { localSocket } from "../machine/local-host.js";
import type { ProcessChoice } from "../machine/memory/locate.js";
import { MemoryMeter } from "../machine/memory/meter.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { type Generation, generate } from "../models/generate.js";
import type { Message } from "../models/message.js";
import { type Loaded, type Model, ModelError, type Placement, type Request } from "../models/model.js";
import { isThinkingLevel, type Settings } from "../models/settings.js";
import type { RecordedSettings } from "../records/header.js";
import type { Control } from "../support/progress.js";

const GREETING: Message = { role: "user", content: "Hello." };
const WARM_UP_TOKENS = 8;
/** Enough for a model to finish thinking about a greeting. */
const WHOLE_GREETING_TOKENS = 512;

/** A model that is in memory and has answered once. */
export interface WarmModel {
  /** What is really in force. */
  settings: RecordedSettings;
  loaded: Loaded;
  placement: Placement;
  /** It runs on this machine, which has a graphics card, and none of it is on the card. */
  isGpuUnused: boolean;
  /** Whether it reasoned in the warm-up; null if the warm-up brought nothing. */
  reasons: boolean | null;
  meter: MemoryMeter;
  /** Loading and the first answer together, since some servers load only when asked something. */
  loadMs: number;
  /** What the server counts as loading in a request even when the model is there. */
  idleLoadMs: number;
}

export async function loadAndWarm(
  model: Model,
  settings: Settings,
  process: ProcessChoice,
  control: Control,
): Promise<WarmModel> {
  const start = performance.now();
  const loaded = await model.load(settings, control);
  const reply = await greet(model, {
    settings: { ...settings, max_tokens: WARM_UP_TOKENS },
    cold: true,
    signal: control.signal,
  });
  const loadMs = performance.now() - start;
  const placement = await model.placement();
  const meter = await MemoryMeter.open({
    host: model.server.host,
    weightsPath: model.weightsPath,
    served: model.identity.served,
    placement,
    ...(placement.pid === null ? process : { pid: placement.pid }),
  });
  const reasons = reply && reply.reasoning !== "";
  const think = thinkingMode(settings, loaded, reasons);
  return {
    settings: { ...settings, context: loaded.context, think },
    loaded,
    placement,
    isGpuUnused: placement.gpuShare === 0 && (await isOnMachineWithGpu(model)),
    reasons,
    meter,
    loadMs,
    idleLoadMs: reply?.loadMs ?? 0,
  };
}

/** Where what is in force is not what the user asked for, or would expect. */
export function settingWarnings(
  model: Model,
  chosen: Partial<Settings>,
  { settings, loaded }: WarmModel,
): string[] {
  const { name, served } = model.identity;
  const stem = (text: string): string => text.toLowerCase().replace(/^.*[/\\]|\.gguf$/g, "");
  const ignoresName = capabilitiesOf(model).ignoresName && stem(name) !== stem(served);
  const thinksOtherwise =
    (chosen.think ?? "default") !== "default" && settings.think !== null && settings.think !== chosen.think;
  const hasOtherContext = chosen.context !== undefined && settings.context !== chosen.context;
  return [
    ignoresName && `${model.server.kind} ignores the name "${name}": it is serving ${served}.`,
    loaded.hasChatTemplate === false &&
      `${name} has no chat template, so it may continue prompts instead of answering them.`,
    thinksOtherwise && `Thinking was set ${chosen.think}, but with this model it is ${settings.think}.`,
    loaded.mayIgnoreFormat === true &&
      "This server may ignore response_format. An answer that shows it did is an error, not the model's failure.",
    hasOtherContext &&
      `The context was set to ${chosen.context} tokens, but the server or the model fixes it at ${settings.context ?? "a size of its own"}.`,
  ].filter((text) => text !== false);
}

/** Sends a greeting, after any `turns`. Null if it brought nothing. A fault that leaves the server up is for the cases to show. */
export async function greet(
  model: Model,
  { turns = [], settings, ...request }: Omit<Request, "input"> & { turns?: readonly Message[] },
): Promise<Generation | null> {
  try {
    const reply = await generate(model, {
      ...request,
      input: [...turns, GREETING],
      settings: { ...settings, stop: [] },
    });
    return reply.ttftMs === null ? null : reply;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const refusesAll = error.fault === "rejected" && turns.length === 0 && !request.tools;
    if (error.fault === "unreachable" || refusesAll || error.retryAfterMs !== undefined) throw error;
    return null;
  }
}

/** For a model that showed no reasoning in the warm-up: whether those first tokens were a thought after all. */
export async function opensThought(
  model: Model,
  settings: Settings,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const whole = { ...settings, max_tokens: WHOLE_GREETING_TOKENS };
  return Boolean((await greet(model, { settings: whole, cold: true, signal }))?.reasoning);
}

async function isOnMachineWithGpu({ server: { host } }: Model): Promise<boolean> {
  return (host === null || (await localSocket(host)) !== null) && (await listGpus()).length > 0;
}

/** What the model did counts for more than what it was asked, since some templates ignore the switch. */
function thinkingMode(
  { think }: Settings,
  { canThink }: Loaded,
  reasons: boolean | null,
): RecordedSettings["think"] {
  // A model may well skip reasoning about a greeting at a low level.
  if (isThinkingLevel(think) && (reasons || canThink !== false)) return think;
  if (reasons || (canThink && think === "on")) return "on";
  return reasons === false || canThink === false ? "off" : null;
}
