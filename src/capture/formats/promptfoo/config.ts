import { basename, dirname, resolve } from "node:path";
import { InputError } from "../../../support/errors.js";
import { parseYaml, readYaml } from "../../../support/files/yaml.js";
import { isObject, type JsonObject, mapMembers, objectOf } from "../../../support/json.js";
import { LIMITS } from "../../../support/limits.js";
import { countOf } from "../../../support/text.js";
import { attempt, type Exchange, type Found, Skip } from "../../exchange.js";
import { asText, decoded, firstText, listIn, objectAt, objectsIn } from "../../values.js";
import { requestWith, type Setup, setupOf, systemIn } from "../../wire/request.js";
import { turnsOf } from "../../wire/turns.js";
import { checksOf } from "./assertions.js";
import { isReference, NEEDS_CODE, ON_THE_WEB, ReferencedFiles } from "./files.js";
import { render, renderInside } from "./template.js";
import { type Test, testsOf } from "./tests.js";

/** The template of a text, or of a list of messages. */
type Prompt = { template: string | unknown[]; config: JsonObject; names: string[] };

export function looksLikePromptfoo(start: string): boolean {
  return !/^[[{]/.test(start) && /^["']?(prompts|providers|targets|tests|defaultTest)["']? *:/m.test(start);
}

/** A configuration that was written as JSON. */
export function isPromptfoo(value: unknown): boolean {
  return isObject(value) && "prompts" in value && ("providers" in value || "tests" in value);
}

/** A case for each prompt and test. Nothing that the configuration names is run or fetched. */
export function* readPromptfoo(path: string): Generator<Found> {
  const { value } = readYaml(path, undefined, "exact");
  const config = objectAt(withLocalReferences(value, value));
  const files = new ReferencedFiles(path);
  const job = firstText(config.description) ?? basename(dirname(resolve(path)));
  const prompts = promptsOf(config.prompts ?? "{{prompt}}", files);
  if (prompts.length === 0) return yield new Skip("a configuration that lists no prompt");
  const provider = attempt(() => providerOf(config, files));
  for (const [test, prompt] of pairsOf(testsOf(path, config, files), prompts)) {
    if (test instanceof Skip) yield test;
    else if (prompt instanceof Skip) yield prompt;
    else if (provider instanceof Skip) yield provider;
    else yield attempt(() => exchangeOf(job, prompt, test, provider, files));
  }
}

/** Each test with each of its prompts. They are listed before any is filled in, so that too many are refused early. */
function pairsOf(tests: Iterable<Test>, prompts: (Prompt | Skip)[]): [Test, Prompt | Skip][] {
  const pairs: [Test, Prompt | Skip][] = [];
  for (const test of tests) {
    for (const prompt of promptsFor(test, prompts)) pairs.push([test, prompt]);
    if (pairs.length <= LIMITS.cases) continue;
    throw new InputError(
      `The prompts and tests combine to over ${countOf(LIMITS.cases, "case")}.`,
      "Import a part of them.",
    );
  }
  return pairs;
}

/** A test may name its prompts by label or id, by a start with `*`, or by the group before a colon. */
function promptsFor(test: Test, prompts: (Prompt | Skip)[]): (Prompt | Skip)[] {
  if (test instanceof Skip || !Array.isArray(test.prompts)) return prompts;
  const wanted = test.prompts.map(asText);
  const isWanted = (name: string): boolean =>
    wanted.some((one) => name === one || name.startsWith(one.endsWith("*") ? one.slice(0, -1) : `${one}:`));
  const chosen = prompts.filter((prompt) => prompt instanceof Skip || prompt.names.some(isWanted));
  return chosen.length > 0 ? chosen : [new Skip("a test that names none of the prompts")];
}

/** Follows each `$ref: "#/assertionTemplates/NAME"`, but not those of a JSON Schema, which lead elsewhere. */
function withLocalReferences(value: unknown, root: unknown): unknown {
  const $ref = isObject(value) ? value.$ref : undefined;
  const keys = typeof $ref === "string" && $ref.startsWith("#/") ? $ref.split("/").slice(1) : [];
  const target = keys.length > 0 ? objectAt(root, ...keys.slice(0, -1))[keys.at(-1) ?? ""] : undefined;
  return typeof target === "object" ? target : mapMembers(value, (item) => withLocalReferences(item, root));
}

function promptsOf(listed: unknown, files: ReferencedFiles): (Prompt | Skip)[] {
  const entries = isObject(listed) ? Object.keys(listed) : [listed].flat();
  return entries.flatMap((entry) => {
    const config = isObject(entry) ? objectAt(entry.config) : {};
    const written = isObject(entry) ? (entry.raw ?? entry.id) : entry;
    const labels = isObject(entry)
      ? [entry.label, entry.id]
      : [entry, isObject(listed) && listed[asText(entry)]];
    const names = labels.filter((label) => typeof label === "string");
    if (Array.isArray(written)) return [{ template: written, config, names }];
    const text = asText(written);
    const isFile =
      isReference(text) || /^(exec:.*|[\w./*-]+\.(txt|md|j2|jsonl?|ya?ml|[cm]?[jt]s|py)(:\w+)?)$/.test(text);
    if (/^(langfuse|portkey|helicone):\/\//.test(text)) return [ON_THE_WEB];
    if (!isFile) return [{ template: text, config, names }];
    return files.matching(text).flatMap((reference): (Prompt | Skip)[] => {
      const templates = attempt(() => templatesIn(reference, files));
      return templates instanceof Skip
        ? [templates]
        : templates.map((template) => ({ template, config, names }));
    });
  });
}

function templatesIn(reference: string, files: ReferencedFiles): Prompt["template"][] {
  const text = files.text(reference);
  if (/\.txt$/i.test(reference))
    return text
      .split(/^---$/m)
      .map((part) => part.trim())
      .filter(Boolean);
  if (/\.jsonl$/i.test(reference)) return text.split("\n").filter((line) => line.trim());
  if (/\.csv$/i.test(reference))
    return objectsIn(files.value(reference)).map((row) => asText(row.prompt ?? Object.values(row)[0]));
  return [text];
}

/** The first provider stands for the app; the others are the models that it was compared with. */
function providerOf(
  config: JsonObject,
  files: ReferencedFiles,
): { config: JsonObject; transform: unknown; losses: string[] } {
  const load = (provider: unknown): unknown =>
    isReference(provider) && /\.(json|ya?ml)$/.test(provider) ? files.value(provider) : provider;
  const providers = [config.providers ?? config.targets ?? []]
    .flat()
    .flatMap(load)
    .map(objectOf)
    .map((entry) => ("id" in entry || "config" in entry ? entry : objectAt(Object.values(entry)[0])));
  const configs = providers.map((provider) => objectAt(provider.config));
  const [first = {}] = configs;
  const differ = configs.some((other) => asText(other) !== asText(first));
  return {
    config: first,
    transform: providers[0]?.transform,
    losses: differ ? ["the settings of every provider but the first"] : [],
  };
}

function setupFor(config: JsonObject, files: ReferencedFiles): Setup {
  const { tools, functions, response_format, format, ...rest } = {
    ...config,
    ...objectAt(config.body),
    ...objectAt(config.passthrough),
  };
  const read = objectAt(files.resolved({ tools, functions, response_format, format }));
  return setupOf({ ...rest, ...read, tools: read.tools && [read.tools].flat(2) });
}

function exchangeOf(
  job: string,
  prompt: Prompt,
  test: JsonObject,
  provider: ReturnType<typeof providerOf>,
  files: ReferencedFiles,
): Exchange {
  const options = objectAt(test.options);
  if (options.transformVars) throw NEEDS_CODE;
  const given = objectAt(files.resolved(test.vars));
  // A variable may itself be a template over the others.
  const vars = mapMembers(given, (value) => {
    const filled = typeof value === "string" ? attempt(() => render(value, given)) : value;
    return filled instanceof Skip ? value : filled;
  });
  const config = { ...provider.config, ...prompt.config, ...options };
  const setup = setupFor(config, files);
  const system = renderInside(files.resolved(systemIn(config)), vars);
  const transform = options.transform ?? options.postprocess ?? provider.transform;
  const assertions = objectsIn(test.assert).map((assertion) => ({ transform, ...assertion }));
  const { checks, losses } = checksOf(assertions, {
    tools: setup.tools.map(({ name }) => name),
    resolve: (value) => renderInside(files.resolved(value), vars),
  });
  // With a threshold, a test passes without some of its assertions, which a case cannot.
  const isScored = typeof test.threshold === "number" && test.threshold < 1 && assertions.length > 1;
  if (isScored) losses.push("a test's threshold; its checks are only suggested");
  if (test.provider) losses.push("a test's own provider");
  const turns = turnsOf(messagesOf(prompt, vars, options));
  return {
    request: requestWith(asText(system), turns, {
      ...setup,
      losses: [...setup.losses, ...provider.losses, ...losses],
    }),
    answers: [],
    authored: {
      job,
      description: firstText(test.description),
      checks: isScored ? {} : checks,
      suggested: isScored ? checks : {},
    },
  };
}

/** A list of messages is filled after it is parsed, so that a quote in a variable cannot break it. */
function messagesOf({ template }: Prompt, vars: JsonObject, { prefix, suffix }: JsonObject): unknown[] {
  const before = typeof template === "string" ? chatIn(template) : template;
  if (before) return listIn(renderInside(before, vars));
  const text = asText(prefix) + render(asText(template), vars) + asText(suffix);
  return chatIn(text) ?? [text];
}

function chatIn(text: string): unknown[] | undefined {
  let value = decoded(text);
  try {
    if (/^(\s*(#.*|---)\n)*\s*- role:/.test(text.slice(0, 2000)))
      value = parseYaml("The prompt", text, undefined, "exact").value;
  } catch {
    return undefined;
  }
  return Array.isArray(value) && value.length > 0 && value.every((turn) => objectAt(turn).role)
    ? value
    : undefined;
}
