// Downloads and converts the models that the suites in test/real/ need. They are skipped without them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { connect } from "../dist/models/connect.js";
import { openSnapshot } from "../dist/models/hub/snapshot.js";
import { CONVERTED, CONVERTER } from "./converted-models.mjs";

for (const size of ["135M", "360M"]) {
  const model = await connect({ model: `hf:HuggingFaceTB/SmolLM2-${size}-Instruct` });
  console.log(model.weightsPath);
  await model.close();
}

for (const model of Object.values(CONVERTED)) {
  if (!existsSync(model.path) && existsSync(CONVERTER)) await convert(model);
  console.log(
    existsSync(model.path) ? model.path : `${model.repo} needs the converter that .ci/run installs.`,
  );
}

async function convert({ repo, path, flags }) {
  const snapshot = await openSnapshot({ type: "model", name: repo });
  for (const file of snapshot.paths.filter((each) => /^[^/]+\.(json|jinja|txt|safetensors)$/.test(each)))
    await snapshot.download(file);
  const source = dirname(await snapshot.download("config.json"));
  const draft = `${path}.incomplete`;
  mkdirSync(dirname(path), { recursive: true });
  execFileSync("python3", [CONVERTER, source, "--outfile", draft, ...flags], { stdio: "pipe" });
  renameSync(draft, path);
}
