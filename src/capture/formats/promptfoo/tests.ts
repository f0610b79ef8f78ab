import { InputError } from "../../../support/errors.js";
import { isObject, type JsonObject } from "../../../support/json.js";
import { attempt, Skip } from "../../exchange.js";
import { asText, listIn, objectAt, objectsIn } from "../../values.js";
import { assertionInCell } from "./assertions.js";
import { isReference, NEEDS_CODE, type ReferencedFiles } from "./files.js";

/** A test, or why it cannot be read. */
export type Test = JsonObject | Skip;

/** Each test with `defaultTest` and its scenario merged in, once for each combination of its listed variables. */
export function* testsOf(path: string, config: JsonObject, files: ReferencedFiles): Generator<Test> {
  const { defaultTest } = config;
  const base = attempt(() => objectAt(isReference(defaultTest) ? files.value(defaultTest) : defaultTest));
  if (base instanceof Skip)
    throw new InputError(`${path}: defaultTest cannot be read: ${base.reason}.`, "Write it out in the file.");
  for (const [settings, tests] of scenariosOf(config, files)) {
    for (const setting of settings) {
      for (const test of tests) {
        const whole = attempt(() => merged([base, setting, test], files));
        yield* whole instanceof Skip ? [whole] : combinations(whole);
      }
    }
  }
}

/** Each scenario runs each of its tests with each of its settings. The plain tests are one without settings. */
function* scenariosOf(
  config: JsonObject,
  files: ReferencedFiles,
): Generator<[settings: Test[], tests: Test[]]> {
  const [scenarios, tests] = [loaded(config.scenarios, files), loaded(config.tests, files)];
  yield [[{}], tests.length + scenarios.length > 0 ? tests : [{}]];
  for (const scenario of scenarios) {
    if (scenario instanceof Skip) yield [[scenario], [{}]];
    else yield [loaded(scenario.config, files), loaded(scenario.tests ?? [{}], files)];
  }
}

function loaded(listed: unknown, files: ReferencedFiles): Test[] {
  return [listed ?? []].flat().flatMap((entry): Test[] => {
    if (isObject(entry)) return [entry.path ? NEEDS_CODE : entry];
    return files.matching(asText(entry)).flatMap((reference): Test[] => {
      const value = attempt(() => files.value(reference));
      if (value instanceof Skip) return [value];
      const rows = [objectAt(value).tests ?? value].flat().filter(isObject);
      if (rows.length === 0) return [new Skip("a file of tests that holds none")];
      return /\.csv$/i.test(reference) ? rows.map(testInRow) : rows;
    });
  });
}

function testInRow(row: JsonObject): JsonObject {
  const cells = Object.entries(row).map(([name, cell]) => [name, asText(cell)] as const);
  return {
    description: row.__description,
    threshold: Number(row.__threshold) || undefined,
    options: Object.fromEntries(
      cells
        .filter(([name, cell]) => cell && /^__(pre|suf)fix$/.test(name))
        .map(([name, cell]) => [name.slice(2), cell]),
    ),
    vars: Object.fromEntries(cells.filter(([name]) => !name.startsWith("__"))),
    assert: cells
      .filter(([name, cell]) => name.startsWith("__expected") && cell.trim())
      .map(([, cell]) => assertionInCell(cell)),
  };
}

function merged(layers: Test[], files: ReferencedFiles): JsonObject {
  const test = { vars: {}, options: {}, assert: [] as unknown[] };
  for (const layer of layers) {
    if (layer instanceof Skip) throw layer;
    const vars = [layer.vars ?? []]
      .flat()
      .map((one) => objectAt(typeof one === "string" ? files.value(one) : one));
    const own = listIn(layer.assert).flatMap((one) =>
      isReference(one) ? objectsIn([files.value(one)].flat()) : [one].flat(),
    );
    Object.assign(test, layer, {
      vars: Object.assign({}, test.vars, ...vars),
      options: { ...test.options, ...objectAt(layer.options) },
      assert: [...(objectAt(layer.options).disableDefaultAsserts ? [] : test.assert), ...own],
    });
  }
  return test;
}

/** promptfoo runs a test once for each value of a variable that lists texts. */
function* combinations(test: JsonObject, names = Object.keys(objectAt(test.vars))): Generator<JsonObject> {
  const vars = objectAt(test.vars);
  const lists = (name: string): boolean => Array.isArray(vars[name]) && typeof vars[name][0] === "string";
  const [name, ...rest] = objectAt(test.options).disableVarExpansion ? [] : names.filter(lists);
  if (name === undefined) return yield test;
  for (const value of listIn(vars[name]))
    yield* combinations({ ...test, vars: { ...vars, [name]: value } }, rest);
}
