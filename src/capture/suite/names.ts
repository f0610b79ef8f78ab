import type { Exchange } from "../exchange.js";
import { OTHER_GROUP } from "../jobs.js";
import { instructionOf, signatureOf } from "../signature.js";

const FILLER = new Set(
  `a an the you your are is am be i me my we it its this that these those of to for in on at by with from and or as
  can could will would please do does what how who which following given helpful assistant ai s re today current date time`.split(
    /\s+/,
  ),
);
const NAME_CHARACTERS = 32;

/** A few words that say something, fit for a command line. */
function wordsOf(text: string, count: number): string[] {
  const plain = text.slice(0, 400).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.replace(/\S*(@|redacted_)\S*/g, "").match(/[a-z\d]+/g) ?? []).filter(
    (word) => /^[a-z]{2,20}$/.test(word) && !FILLER.has(word),
  );
  return words
    .slice(0, count)
    .filter((_, index) => words.slice(0, index + 1).join("_").length <= NAME_CHARACTERS);
}

/** The id rests on the request alone, so it is the same in every import, whatever job the case is put in. */
export function caseId({ request, authored }: Exchange, fingerprint: string): string {
  const prompt = request.messages.findLast(({ role }) => role === "user")?.content ?? "";
  const words = wordsOf(authored?.description ?? prompt, 4);
  return [...(words.length > 0 ? words : ["case"]), fingerprint.slice(0, 8)].join("-");
}

/** A name that is not `taken`, from one of the job's requests. */
export function jobName(group: string, example: Exchange, taken: ReadonlySet<string>): string {
  const name = group === OTHER_GROUP ? group : describe(group, example).join("_");
  return taken.has(name) ? `${name}_${group.slice(0, 4)}` : name;
}

function describe(group: string, example: Exchange): string[] {
  const { messages, tools, format, documents } = example.request;
  const isPlain =
    messages[0]?.role !== "system" && (tools.length > 0 || group === signatureOf(example).family);
  const words = wordsOf(example.authored?.job ?? (isPlain ? "" : instructionOf(example.request)), 3);
  if (words.length > 0) return words;
  if (tools.length > 0)
    return group === signatureOf(example).variant
      ? ["tools", ...wordsOf(tools[0]?.name ?? "", 2)]
      : ["tools"];
  if (documents) return ["documents"];
  return [format ? "json" : "chat"];
}
