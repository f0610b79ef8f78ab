import { z } from "zod";

export const findingSchema = z.object({
  /** Stable, for programs: `missing:TEXT`, `invalid_json`. */
  code: z.string(),
  /** An `error` is a fault of the set-up or of the check itself, never of the model. */
  severity: z.enum(["warn", "error", "fail"]),
  /** One plain sentence, for people. */
  explanation: z.string(),
  /** The offending text exactly as it stands in the answer, for reports to highlight. */
  quote: z.string().optional(),
});

export type Finding = z.infer<typeof findingSchema>;

/** How many findings of one check are kept. A model that loops can invent thousands of numbers or flags, and the first few say enough. */
export const MOST_FINDINGS = 20;

export function failure(code: string, explanation: string, quote?: string): Finding {
  return { code, severity: "fail", explanation, quote };
}

export function warning(code: string, explanation: string, quote?: string): Finding {
  return { code, severity: "warn", explanation, quote };
}

export function fault(code: string, explanation: string): Finding {
  return { code, severity: "error", explanation };
}
