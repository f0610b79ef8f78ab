import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { KeyPath } from "../support/files/yaml.js";
import { stringifyJson } from "../support/json.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import { type Case, JOB_OF_KIND, type WrittenCase } from "./case.js";
import type { Document, DocumentReader } from "./documents.js";
import { linkCalls, type Turn } from "./history.js";
import type { CaseImage } from "./images.js";
import { fill, placeholdersIn } from "./template.js";
import type { CaseTool, WrittenTool } from "./tools.js";

export interface Resolved {
  testCase: Case;
  problems: FieldProblem[];
  /** Names in `vars` that no text asks for. */
  unusedVars: string[];
}

/** Reads the files that a case names, fills in its variables, and pairs its calls with their results. */
export function resolveCase(written: WrittenCase, file: string, reader: DocumentReader): Resolved {
  return new Resolver(written, file, reader).resolve();
}

class Resolver {
  readonly #written: WrittenCase;
  readonly #file: string;
  readonly #reader: DocumentReader;
  readonly #problems: FieldProblem[] = [];
  readonly #asked = new Set<string>();

  constructor(written: WrittenCase, file: string, reader: DocumentReader) {
    this.#written = written;
    this.#file = file;
    this.#reader = reader;
  }

  resolve(): Resolved {
    const { good, bad, vars, prompt_file, system_file, ...rest } = this.#written;
    const { messages, images, documents, tools, follow_ups, ...fields } = rest;
    const testCase: Case = {
      ...fields,
      ...labelsOf(this.#written),
      ...defined({
        system: this.#prompt("system"),
        prompt: this.#prompt("prompt"),
        messages: messages && this.#messages(messages),
        images: this.#images(images, ["images"]),
        documents: documents?.map((document, index) => this.#document(document, ["documents", index])),
        tools: tools?.map(withResults),
        follow_ups: follow_ups?.map(({ good, bad, images, ...followUp }, index) => ({
          ...followUp,
          prompt: this.#filled(followUp.prompt, ["follow_ups", index, "prompt"]),
          ...defined({
            kind: kindOf(followUp.kind),
            images: this.#images(images, ["follow_ups", index, "images"]),
          }),
        })),
      }),
    };
    const unusedVars = Object.entries(vars ?? {}).flatMap(([name, value]) =>
      value === null || this.#asked.has(name) ? [] : name,
    );
    for (const checks of [testCase, ...(testCase.follow_ups ?? [])]) citeByName(checks, testCase);
    return { testCase, problems: this.#problems, unusedVars };
  }

  #prompt(field: "system" | "prompt"): string | undefined {
    const keys = [`${field}_file`];
    const [typed, path] = [this.#written[field], this.#written[`${field}_file`]];
    if (path === undefined) return typed && this.#filled(typed, [field]);
    if (typed !== undefined) this.#problems.push({ keys, message: `cannot go with ${field}; keep one` });
    const text = this.#attempt(keys, () => this.#reader.text(path, this.#file));
    if (text?.trim() === "")
      this.#problems.push({ keys, message: `${path} is empty; write the prompt in it` });
    return this.#filled(text ?? "", keys);
  }

  #messages(turns: NonNullable<WrittenCase["messages"]>): Turn[] {
    const { links, problems } = linkCalls(turns);
    this.#problems.push(...problems);
    return turns.map(({ role, content, images }, index) => ({
      role,
      content: this.#filled(asText(content ?? ""), ["messages", index, "content"]),
      ...defined({ images: this.#images(images, ["messages", index, "images"]) }),
      ...links[index],
    }));
  }

  #document(given: string | Document, keys: KeyPath): Document {
    if (typeof given !== "string") return given;
    return this.#attempt(keys, () => this.#reader.read(given, this.#file)) ?? { name: given, text: "" };
  }

  #images(paths: string[] | null | undefined, keys: KeyPath): CaseImage[] | undefined {
    if (!paths?.length) return undefined;
    return paths.flatMap(
      (path, index) => this.#attempt([...keys, index], () => this.#reader.image(path, this.#file)) ?? [],
    );
  }

  #filled(template: string, keys: KeyPath): string {
    const { vars } = this.#written;
    if (!vars) return template;
    const given = Object.keys(vars).filter((name) => vars[name] !== null);
    // A row whose cells for variables are all empty is no template, unless it asks for one of them.
    const isBlank = given.length === 0 && Object.keys(vars).length > 0;
    for (const name of placeholdersIn(template)) {
      this.#asked.add(name);
      if ((Object.hasOwn(vars, name) && vars[name] !== null) || (isBlank && !Object.hasOwn(vars, name)))
        continue;
      const remedy = suggest(name, given, "Give it one under vars.");
      this.#problems.push({ keys, message: `{{${name}}} has no value. ${remedy}` });
    }
    return this.#attempt(keys, () => fill(template, vars)) ?? template;
  }

  #attempt<T>(keys: KeyPath, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#problems.push({ keys, message: `${error.message} ${error.remedy}` });
      return undefined;
    }
  }
}

/** A tool's `result` is its last one, which fits any call. */
function withResults({ result, results = [], ...definition }: WrittenTool): CaseTool {
  const all = result === undefined ? results : [...results, { result }];
  if (all.length === 0) return definition;
  return { ...definition, results: all.map((each) => ({ ...each, result: asText(each.result) })) };
}

/** Where answers cite by number, `must_cite` may too. */
function citeByName(checks: Pick<Case, "must_cite">, { cite_by, documents = [] }: Case): void {
  if (cite_by !== "number" || !checks.must_cite) return;
  checks.must_cite = checks.must_cite.map((given) =>
    documents.some(({ name }) => name === given) ? given : (documents[Number(given) - 1]?.name ?? given),
  );
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

function kindOf(typed: string | undefined): string | undefined {
  const lowered = typed?.trim().toLowerCase() ?? "";
  return JOB_OF_KIND.has(lowered) ? lowered : typed?.trim();
}

function labelsOf(written: WrittenCase): Pick<Case, "id" | "kind" | "job" | "critical"> {
  const kind = kindOf(written.kind);
  return {
    id: written.id.trim(),
    ...defined({ kind }),
    job: written.job?.trim() ?? JOB_OF_KIND.get(kind ?? "") ?? kind ?? "general",
    critical: written.critical ?? true,
  };
}
