// Generators for the fuzz tests of what servers, the hub and the system write.
import fc from "fast-check";

const places = fc.noBias(fc.nat(1_000_000));

export const textOf = (fragments, maxLength = 12) =>
  fc.array(fc.constantFrom(...fragments), { maxLength, size: "max" }).map((parts) => parts.join(""));

/** Keys and values that every object also has by inheritance are among the likeliest to be mishandled. */
export const oddWords = fc.constantFrom("a", "b c", "", "é\n", '"\\', "constructor", "toString");

export const jsonValues = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, 0, 1, -1, 0.5, 3, 2 ** 40),
    oddWords,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(oddWords, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

/** For `cutInto`. */
export const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

/** The text in pieces of these lengths, which repeat as often as it takes. */
export function cutInto(text, lengths) {
  const [characters, pieces] = [[...text], []];
  while (characters.length > 0)
    pieces.push(characters.splice(0, lengths[pieces.length % lengths.length]).join(""));
  return pieces;
}

/** The sample with a few stretches taken out, or replaced by one of the `inserts`. */
export function mutated(sample, inserts) {
  const edit = fc.tuple(
    places,
    fc.boolean(),
    fc.constantFrom(0, 0, 1, 5, 300),
    fc.constantFrom("", ...inserts),
  );
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) =>
    edits.reduce((text, [place, isAtLineStart, length, insert]) => {
      const anywhere = place % (text.length + 1);
      const at = isAtLineStart ? text.lastIndexOf("\n", anywhere) + 1 : anywhere;
      return text.slice(0, at) + insert + text.slice(at + length);
    }, sample),
  );
}

/** The sample with one value, at any depth, replaced or left out. */
export function mutatedJson(sample) {
  const pathsIn = (value) =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {})
      .slice(0, 20)
      .flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
  const paths = fc.noBias(fc.constantFrom(...pathsIn(sample)));
  return fc.tuple(paths, fc.option(jsonValues, { nil: undefined })).map(([path, value]) => {
    const copy = JSON.parse(JSON.stringify(sample));
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value;
    return copy;
  });
}
