import { dirname } from "node:path";
import { writtenCaseSchema } from "../../cases/case.js";
import { problemsOf } from "../../cases/coherence.js";
import { DocumentReader } from "../../cases/documents.js";
import { compileSchema } from "../../cases/json-schema.js";
import { resolveCase } from "../../cases/resolve.js";
import { mapSubschemas } from "../../cases/schema-dialects.js";
import { SEVERITY_NAMES } from "../../checks/checker.js";
import type { Image } from "../../models/message.js";
import { defined } from "../../support/collections.js";
import { failureOf } from "../../support/errors.js";
import { isObject, type JsonObject, nestsDeeperThan } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import { validate } from "../../support/schema-problems.js";
import type { ChatRequest } from "../exchange.js";
import type { Candidate } from "../sample.js";
import { formChecks, suggestedChecks } from "./derive.js";
import { caseId } from "./names.js";

/** A chat keeps what was retrieved, but not the template around it. This is the outline of Open WebUI's own. */
const RETRIEVAL_LAYOUT = {
  each: '<source id="{{n}}" name="{{name}}">{{text}}</source>',
  separator: "\n",
  all: "Answer the question from this context.\n\n<context>\n{{documents}}\n</context>\n\n{{prompt}}",
};
const UNKNOWN_KEYWORDS = 20;
const REFUSED_KEYWORD = /^"(.*)" is not a JSON Schema keyword|^(\$schema) /;

export interface CaseContext {
  job: string;
  group: string;
  jobValues: readonly object[];
  /** Stores an image, and gives its path from the case file. */
  pathOf(image: Image): string;
}

/** The case as it is written, in the order in which a person reads it, and what could not be kept of it. */
export function toCase(
  candidate: Candidate,
  context: CaseContext,
): { written: JsonObject; losses: string[] } {
  const { request, answers, authored, fingerprint, source } = candidate;
  const losses = new Set(request.losses);
  const known = (schema: JsonObject): JsonObject => withoutUnknownKeywords(schema, losses);
  const { context: _, ...settings } = request.settings;
  const written = {
    id: caseId(candidate, fingerprint),
    job: context.job,
    // A sampled request is not yet known to matter; a test that a person wrote is.
    critical: authored ? undefined : false,
    ...conversationOf(request, context.pathOf),
    ...(request.documents && {
      documents: request.documents,
      documents_layout: RETRIEVAL_LAYOUT,
      cite_by: "none",
    }),
    tools: unlessEmpty(
      request.tools.map((tool) =>
        defined({ ...tool, parameters: tool.parameters && known(tool.parameters) }),
      ),
    ),
    response_format: isObject(request.format) ? known(request.format) : request.format,
    settings: unlessEmpty(settings),
    ...(authored?.checks ?? formChecks(candidate, context.jobValues)),
    // An app that takes answers cut off at its own limit would otherwise fail every model.
    ...(settings.max_tokens &&
      answers.some(({ isCut, rating }) => isCut && rating !== "bad") && { severity: { truncated: "warn" } }),
    suggested: unlessEmpty(authored?.suggested ?? suggestedChecks(candidate)),
    meta: defined({
      source,
      group: context.group,
      description: authored?.description,
      answers: unlessEmpty(
        answers.map(({ answer, calls, model, rating }) =>
          defined({ answer, calls: unlessEmpty(calls), model, rating }),
        ),
      ),
    }),
  };
  return { written: defined(written), losses: [...losses] };
}

function conversationOf({ messages }: ChatRequest, pathOf: CaseContext["pathOf"]): JsonObject {
  const turns = messages.map((turn) => defined({ ...turn, images: turn.images?.map(pathOf) }));
  const system = turns[0]?.role === "system" && turns[1]?.role !== "system" ? turns.shift() : undefined;
  const last = turns.at(-1);
  const question = last?.role === "user" && last.content?.trim() ? turns.pop() : undefined;
  return {
    system: system?.content,
    messages: unlessEmpty(turns),
    prompt: question?.content,
    images: question?.images,
  };
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

/** Apps send keywords of their own, such as `example`, which servers ignore and a case refuses as misspelt. */
function withoutUnknownKeywords(
  schema: JsonObject,
  losses: Set<string>,
  rounds = UNKNOWN_KEYWORDS,
): JsonObject {
  const [, unknown, draft] = REFUSED_KEYWORD.exec(failureOf(() => compileSchema(schema)) ?? "") ?? [];
  const keyword = unknown ?? draft;
  if (!keyword || rounds === 0) return schema;
  losses.add("a keyword that JSON Schema does not have");
  return withoutUnknownKeywords(without(schema, keyword), losses, rounds - 1);
}

function without(schema: JsonObject, keyword: string): JsonObject {
  const { [keyword]: _, ...rest } = schema;
  return mapSubschemas(rest, /^(?!(default|const|enum|examples)$)/, (inner) => without(inner, keyword));
}

/** The field for which `validate` would refuse this case, if any. One such case would stop the whole suite. */
export function refusedField(written: JsonObject, file: string): string | undefined {
  if (nestsDeeperThan(written, LIMITS.nesting - 4)) return "nesting";
  const checked = validate(writtenCaseSchema, written);
  if ("problems" in checked) return String(checked.problems[0]?.keys[0]);
  const { testCase, problems } = resolveCase(checked.value, file, new DocumentReader([dirname(file)]));
  const [problem] = [
    ...problems,
    ...problemsOf(testCase, { customChecks: [], severityNames: SEVERITY_NAMES }),
  ];
  return problem && String(problem.keys[0]);
}
