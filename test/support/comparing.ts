import { project } from "./cli.js";
import { standInServer } from "./server.js";

export const FRANCE = { id: "france", job: "capitals", prompt: "France?", must_include: ["Paris"] };
export const SUM = { id: "sum", job: "sums", prompt: "2+2?", must_include: ["4"] };
/** A busy test machine must not trip the rule on latency. */
const PATIENT = "compare: {latency_ms: 60000}";

/** A project with cases, and a stand-in Ollama that has three models. */
export async function setUp({ cases = [FRANCE, SUM], reply = () => "Paris 4", ...options } = {}) {
  const asked = [];
  const server = await standInServer({
    models: ["old", "new", "third"],
    reply: (request) => {
      const model = request.model.replace(":latest", "");
      asked.push({ model, loaded: server.loaded.size });
      return reply({ ...request, model });
    },
    ...options,
  });
  const folder = project({ "cases/a.jsonl": cases, "swapgate.yaml": `host: ${server.url}\n${PATIENT}` });
  return {
    ...folder,
    server,
    asked,
    compare: (...args) => folder.run(["compare", ...args, "--json"]),
    record: (model, ...args) => folder.run(["run", "--model", model, "--out", `${model}.jsonl`, ...args]),
    /** The models that were asked something since the last call, in order. */
    measured: () => asked.splice(0).map(({ model }) => model),
  };
}
