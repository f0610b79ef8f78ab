import { seededIndices } from "../../stats/random.js";

// The sentences hold no digit, name or date, so they answer no question and contradict no document.
const WHO =
  list(`the beekeeper, a retired ferryman, the potter next door, an apprentice weaver, the night baker,
  a travelling tinker, the old shepherd, a lighthouse keeper, the village cooper, a young falconer, the miller,
  an orchard hand, the bell ringer, a wandering botanist, the blacksmith, a reed cutter`);
const DID =
  list(`mended, sketched, carried off, polished, admired, wrapped up, grumbled about, dusted, repainted,
  borrowed, stumbled over, tidied away, hummed beside, peered at, traded away, dried out`);
const WHAT =
  list(`a wicker basket, some driftwood, a dented kettle, the garden gate, a coil of rope, an oak stool,
  a bundle of heather, the rain barrel, a woollen blanket, some clay jugs, a wooden ladle, the hay rake,
  a lantern, some mossy stones, a patched sail, the weather vane`);
const WHERE =
  list(`behind the barn, near the millpond, under the willows, beside the footbridge, along the dunes,
  among the ferns, outside the dairy, below the cliffs, across the meadow, inside the boathouse, past the hedgerow,
  above the marsh`);
const WHILE =
  list(`while the fog lifted, as the tide crept out, before the rain came, after the geese had gone,
  while the bread cooled, as dusk settled, once the wind dropped, though nobody was watching,
  while thunder rolled far off, as the frost melted, before the lamps were lit, because the lane was muddy`);

const SENTENCES = 4000;
const SEED = 42;

/** Sentences about village life, always the same ones. */
export function builtInPieces(): string[] {
  const below = seededIndices(SEED);
  const one = (choices: string[]): string => choices[below(choices.length)] ?? "";
  return Array.from({ length: SENTENCES }, () => {
    const core = `${one(WHO)} ${one(DID)} ${one(WHAT)}`;
    const forms = [
      `${core} ${one(WHERE)}.`,
      `${one(WHILE)}, ${core}.`,
      `${one(WHERE)}, ${core} ${one(WHILE)}.`,
      `${core}, and ${one(WHO)} ${one(DID)} ${one(WHAT)}.`,
    ];
    return one(forms).replace(/^./, (letter) => letter.toUpperCase());
  });
}

function list(text: string): string[] {
  return text.split(/,\s+/);
}
