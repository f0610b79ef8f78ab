import { z } from "zod";
import { settingsSchema } from "../models/settings.js";
import { asCount, asDecimal, asTokens, yesOrNo } from "../support/quantities.js";
import { textList } from "./fields.js";

const { temperature, seed, top_p, top_k, repeat_penalty, context, max_tokens, think } = settingsSchema.shape;

/** Settings as people write them, in any file: `context: 8k`, `think: no`, `stop: END`. */
export const writtenSettings = z
  .strictObject({
    ...settingsSchema.shape,
    temperature: asDecimal(temperature),
    seed: asCount(seed),
    top_p: asDecimal(top_p),
    top_k: asCount(top_k),
    repeat_penalty: asDecimal(repeat_penalty),
    context: asTokens(context),
    max_tokens: asTokens(max_tokens),
    stop: textList,
    think: z.union(
      [think, yesOrNo.transform((isOn) => (isOn ? "on" : "off"))],
      'should be "on", "off", "low", "medium" or "high"',
    ),
  })
  .partial();

/** The context is the same for a whole run, because changing it makes a server load the model again. */
export const requestSettingsSchema = writtenSettings.omit({ context: true });
