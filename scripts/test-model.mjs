// Downloads and converts the models that the suites in test/real/ need. They are skipped without them.
import { connect } from "../dist/models/connect.js";

for (const size of ["135M", "360M"]) {
  const model = await connect({ model: `hf:HuggingFaceTB/SmolLM2-${size}-Instruct` });
  console.log(model.weightsPath);
  await model.close();
}
