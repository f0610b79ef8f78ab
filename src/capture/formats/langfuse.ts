import { isObject, type JsonObject } from "../../support/json.js";
import {
  attempt,
  type Exchange,
  FAILED,
  type Format,
  type Found,
  Skip,
  type StoredAnswer,
} from "../exchange.js";
import { asText, decoded, firstText, objectAt, objectsIn } from "../values.js";
import { answersIn } from "../wire/reply.js";
import { NO_CHAT, requestOf } from "../wire/request.js";

export const CSV_COLUMNS = ["id", "type", "input", "output", "model", "modelParameters", "metadata", "level"];

/** A downloaded trace, or a row of an exported table. */
export const langfuse: Format = {
  name: "langfuse",
  recognises: (record) =>
    objectsIn(record.observations).length > 0 ||
    (("traceId" in record || record.type === "GENERATION") &&
      "type" in record &&
      ("input" in record || "startTime" in record)),
  read,
};

export function fromCsvRow(cells: Record<string, string>): JsonObject {
  // A table of traces has no types; a row counts if it holds a conversation.
  const type =
    cells.type?.trim().toUpperCase() ?? (/"role\\?"/.test(cells.input ?? "") ? "GENERATION" : "TRACE");
  return { ...cells, traceId: "", type, modelParameters: cells.modelparameters ?? cells.model_parameters };
}

function read(record: JsonObject): Found[] {
  const observations = Array.isArray(record.observations) ? objectsIn(record.observations) : [record];
  const generations = observations
    .filter(({ type }) => type === "GENERATION")
    .sort((a, b) => asText(a.startTime).localeCompare(asText(b.startTime), "en"));
  if (generations.length === 0) throw new Skip("an observation that is no generation");
  const scores = objectsIn(objectAt(record.trace ?? record).scores);
  return generations.map((generation) => {
    // A score on the whole trace is about its last answer.
    const isAbout = ({ observationId: id }: JsonObject): boolean =>
      id ? id === generation.id : generation === generations.at(-1);
    return attempt(() => exchangeOf(generation, ratingIn(scores.filter(isAbout))));
  });
}

function exchangeOf(generation: JsonObject, rating: StoredAnswer["rating"]): Exchange {
  if (generation.level === "ERROR") throw FAILED;
  if (/embed/i.test(asText(generation.model))) throw NO_CHAT;
  const input = decoded(generation.input);
  if (!input) throw new Skip("the trace does not hold the prompt");
  const given = isObject(input) && !input.role ? input : { messages: [input].flat() };
  // LangChain logs the definitions of tools as turns.
  const isDefinition = (turn: unknown): boolean =>
    isObject(turn) &&
    turn.role === "tool" &&
    !turn.tool_call_id &&
    isObject(turn.content) &&
    ["function", "parameters", "input_schema"].some((key) => key in objectAt(turn.content));
  const turns = Array.isArray(given.messages) ? given.messages : undefined;
  const definitions = objectsIn(turns)
    .filter(isDefinition)
    .map(({ content }) => content);
  // A response of the Responses API repeats the instructions and tools that the input lacks.
  const output = objectAt(generation.output);
  const echoed = output.object === "response" ? output : {};
  const parameters = objectAt(generation.modelParameters);
  const metadata = objectAt(generation.metadata);
  const attributes = objectAt(metadata.attributes);
  const tools = [
    given.tools,
    definitions,
    parameters.tools,
    echoed.tools,
    metadata.tools,
    attributes["gen_ai.tool.definitions"],
  ];
  const request = requestOf({
    response_format: metadata.response_format,
    instructions: echoed.instructions ?? decoded(attributes["gen_ai.system_instructions"]),
    ...parameters,
    ...given,
    messages: turns?.filter((turn) => !isDefinition(turn)),
    tools: tools.find((list) => objectsIn(list).length > 0),
  });
  const answers = answersIn(generation.output, firstText(generation.model, generation.providedModelName));
  return { request, answers: answers.map((answer) => ({ ...answer, rating })) };
}

/** Only a person's yes or no counts. Scores by a model, and those for which more may be worse, do not. */
function ratingIn(scores: JsonObject[]): StoredAnswer["rating"] {
  const score = scores.find(
    ({ source, name, value, dataType }) =>
      source !== "EVAL" &&
      /feedback|thumb|^correct|^helpful/i.test(asText(name)) &&
      dataType !== "CATEGORICAL" &&
      [1, 0, -1].some((one) => one === value),
  );
  return score && (score.value === 1 ? "good" : "bad");
}
