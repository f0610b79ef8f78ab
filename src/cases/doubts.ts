import { MATCHER_NAMES } from "../checks/matchers.js";
import { groupBy } from "../support/collections.js";
import { stringifyJson } from "../support/json.js";
import { nearest } from "../support/suggest.js";
import { type Case, JOB_OF_KIND, type WrittenCase } from "./case.js";
import { EXPECTATION_FIELDS } from "./check-fields.js";
import { isSet, ownChecksOf, problemsOf, type Vocabulary } from "./coherence.js";
import type { JobRules } from "./job-rules.js";
import { placeholdersIn } from "./template.js";
import { undeclaredArguments } from "./tool-coherence.js";
import { hasResults } from "./tools.js";
import { imagesOf } from "./turns.js";

const WORDING_CHECKS = ["must_include", "must_not_include", "must_match", "must_not_match"] as const;
const NEVER_FILLED = [...EXPECTATION_FIELDS, "documents", "tools"];

/** What is allowed but probably not meant. */
export function doubtsAbout(testCase: Case, written: WrittenCase, vocabulary: Vocabulary): string[] {
  return [
    ...aboutPrompt(testCase, written),
    ...aboutVars(written),
    ...aboutChecks(testCase),
    ...undeclaredArguments(testCase),
    ...aboutSuggestions(testCase, vocabulary),
  ];
}

function aboutPrompt({ prompt = "", system = "" }: Case, written: WrittenCase): string[] {
  const fromFiles = [written.prompt_file && prompt, written.system_file && system];
  const [unfilled] = written.vars ? [] : fromFiles.flatMap((text) => placeholdersIn(text ?? ""));
  const named = Object.entries({ prompt, system }).filter(([, text]) => /^file:\/\/.*$/.test(text.trim()));
  return [
    ...named.map(
      ([field]) =>
        `${field} is sent as it is, file:// and all. Name the file under ${field}_file, or under documents.`,
    ),
    ...(unfilled ? [`has no vars, so {{${unfilled}}} is sent as it is.`] : []),
  ];
}

/** promptfoo fills variables into checks too. Left unfilled, a forbidden text would never be found. */
function aboutVars(written: WrittenCase): string[] {
  const { vars, follow_ups = [] } = written;
  if (!vars) return [];
  return [written, ...follow_ups]
    .flatMap((turn) => Object.entries(turn))
    .filter(([field, value]) => NEVER_FILLED.includes(field) && value !== undefined)
    .flatMap(([field, value]) => {
      const name = placeholdersIn(stringifyJson(value)).find((each) => Object.hasOwn(vars, each));
      return name ? `vars does not fill ${field}, so {{${name}}} stays as it is. Write its value there.` : [];
    });
}

function aboutChecks(testCase: Case): string[] {
  const { kind = "", documents = [], tools = [], follow_ups = [], cite_by } = testCase;
  const meant = JOB_OF_KIND.has(kind) ? undefined : nearest(kind, [...JOB_OF_KIND.keys()]);
  const turns = [testCase, ...follow_ups];
  const hasCheck =
    (documents.length > 0 && cite_by !== "none") ||
    tools.length > 0 ||
    testCase.response_format !== undefined ||
    turns.some((turn) => turn.kind === "command" || ownChecksOf(turn).length > 0);
  const broken = WORDING_CHECKS.find((field) =>
    turns.some((turn) => turn[field]?.some((text) => /[^\n]\n$/.test(text))),
  );
  const literal = (["json_equals", "expect_call"] as const).find((field) => holdsMatcher(testCase[field]));
  return [
    meant && `kind "${kind}" makes a job of its own. Did you mean "${meant}"?`,
    kind === "retrieval" && documents.length === 0 && "has no documents, so its citations cannot be checked.",
    !hasCheck &&
      !testCase.review &&
      `has no check, so nearly any answer passes.${testCase.suggested ? " What is under suggested decides nothing." : ""}`,
    broken &&
      `${broken} ends with a line break, so it finds nothing at the end of an answer. In YAML, write |- for |, or >- for >.`,
    literal &&
      `${literal} takes a matcher literally. Matchers work in ${literal === "json_equals" ? "json_like" : "expect_calls"}.`,
    turns.some(({ grounded }) => isSet(grounded)) &&
      imagesOf(testCase).length > 0 &&
      "grounded cannot read images. List what they show under grounded: {allow: [...]}.",
    tools.length > 0 &&
      !hasResults(tools) &&
      turns.some(({ max_steps }) => max_steps !== undefined) &&
      "max_steps does nothing, since no tool has a result and so a turn has one step.",
  ].filter((doubt) => typeof doubt === "string");
}

function holdsMatcher(value: unknown): boolean {
  const json = value === undefined ? "" : stringifyJson(value);
  return MATCHER_NAMES.some((name) => json.includes(`{"${name}":`));
}

function aboutSuggestions(testCase: Case, vocabulary: Vocabulary): string[] {
  const { suggested } = testCase;
  if (!suggested) return [];
  return problemsOf({ ...testCase, ...suggested }, vocabulary)
    .filter(({ keys: [field = ""] }) => field in suggested)
    .map(({ keys, message }) => `suggested.${keys.join(".")}: ${message}`);
}

/** Limits under a misspelt job would apply to nothing, and a job in two spellings gets two verdicts. */
export function doubtsAboutJobs(cases: readonly Case[], rules: JobRules): string[] {
  const jobs = [...new Set(cases.map(({ job }) => job))];
  const misspelt = Object.keys(rules.jobs ?? {}).flatMap((job) => {
    const meant = jobs.includes(job) ? undefined : (JOB_OF_KIND.get(job) ?? nearest(job, jobs));
    return meant
      ? `The configuration sets limits for "${job}", but no case has that job. Did you mean "${meant}"?`
      : [];
  });
  const lettersOf = (job: string): string =>
    job
      .normalize()
      .toLowerCase()
      .replace(/[\s_-]+/g, "");
  const twins = [...groupBy(jobs, lettersOf).values()]
    .filter((spellings) => spellings.length > 1)
    .map(
      (spellings) =>
        `The jobs "${spellings.join('" and "')}" differ only in spelling, and get separate verdicts. Spell them alike.`,
    );
  return [...twins, ...misspelt];
}
