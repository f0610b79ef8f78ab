import { defined } from "../../support/collections.js";
import { type ExactMatch, type Filter, regexFilter } from "../exact-match.js";
import { strip } from "../python/text.js";
import type { OpenQuestion } from "../task.js";
import type { TaskFile } from "./schema.js";

type FilterStep = NonNullable<TaskFile["filter_list"]>[number]["filter"][number];

const DEFAULT_MAX_TOKENS = 256;
const DEFAULT_PATTERN = /#### (-?[\d.,]+)/g;

const FILTERS: Record<FilterStep["function"], (step: FilterStep) => Filter> = {
  regex: ({ regex_pattern = DEFAULT_PATTERN, group_select, fallback }) => {
    const find = regexFilter(regex_pattern, group_select);
    return (text) => find(text) ?? fallback ?? null;
  },
  remove_whitespace: () => strip,
  lowercase: () => (text) => text.toLowerCase(),
  uppercase: () => (text) => text.toUpperCase(),
  // The harness picks among repeated replies here, and swapgate asks for only one.
  take_first: () => (text) => text,
};

export function matchOf({ metric_list, filter_list = [{ name: "none", filter: [] }] }: TaskFile): ExactMatch {
  const options = metric_list?.[0];
  const filters = filter_list.map(({ name, filter }) => [
    filter_list.length > 1 ? `exact_match,${name}` : "exact_match",
    filter.map((step) => FILTERS[step.function](step)),
  ]);
  return {
    filters: Object.fromEntries(filters),
    ignore: {
      patterns: options?.regexes_to_ignore ?? [],
      case: options?.ignore_case,
      punctuation: options?.ignore_punctuation,
      numbers: options?.ignore_numbers,
    },
  };
}

export function settingsOf(
  kwargs: TaskFile["generation_kwargs"],
  defaultStop: string[],
): OpenQuestion["settings"] {
  const { until, max_gen_toks, max_new_tokens, max_tokens, do_sample, temperature, top_p, top_k } = kwargs;
  return defined({
    temperature: do_sample === false ? 0 : (temperature ?? (do_sample ? 1 : 0)),
    top_p,
    top_k,
    stop: (until ?? defaultStop).filter(Boolean),
    max_tokens: max_gen_toks ?? max_new_tokens ?? max_tokens ?? DEFAULT_MAX_TOKENS,
  });
}
