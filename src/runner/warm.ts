import type { ProcessChoice } from "../machine/memory/locate.js";
import { MemoryMeter } from "../machine/memory/meter.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { type Generation, generate } from "../models/generate.js";
import { type Loaded, type Model, ModelError, type Placement } from "../models/model.js";
import type { Settings } from "../models/settings.js";
import type { RecordedSettings } from "../records/header.js";
import type { Control } from "../support/progress.js";

const WARM_UP = [{ role: "user", content: "Hello." }] as const;
const WARM_UP_TOKENS = 8;

/** A model that is in memory and has answered once. */
export interface WarmModel {
  /** What is really in force. */
  settings: RecordedSettings;
  loaded: Loaded;
  placement: Placement;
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
  const reply = await warmUp(model, settings, control.signal);
  const loadMs = performance.now() - start;
  const placement = await model.placement();
  const meter = await MemoryMeter.open({
    host: model.server.host,
    weightsPath: model.weightsPath,
    ...(placement.pid === null ? process : { pid: placement.pid }),
  });
  const think = thinkingMode(settings, loaded, reply && reply.reasoning !== "");
  return {
    settings: { ...settings, context: loaded.context, think },
    loaded,
    placement,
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
    hasOtherContext &&
      `The context was set to ${chosen.context} tokens, but the server or the model fixes it at ${settings.context ?? "a size of its own"}.`,
  ].filter((text) => text !== false);
}

/** Null if the warm-up brought nothing. A fault that leaves the server up is for the cases to show. */
async function warmUp(
  model: Model,
  settings: Settings,
  signal: AbortSignal | undefined,
): Promise<Generation | null> {
  const request = {
    input: WARM_UP,
    settings: { ...settings, max_tokens: WARM_UP_TOKENS },
    cold: true,
    signal,
  };
  try {
    const reply = await generate(model, request);
    return reply.ttftMs === null ? null : reply;
  } catch (error) {
    if (error instanceof ModelError && error.fault !== "unreachable" && error.fault !== "rejected")
      return null;
    throw error;
  }
}

/** What the model did outranks what it was asked, since some templates ignore the switch. */
function thinkingMode(
  { think }: Settings,
  { canThink }: Loaded,
  reasons: boolean | null,
): RecordedSettings["think"] {
  if (reasons || (canThink && think === "on")) return "on";
  return reasons === false || canThink === false ? "off" : null;
}
