// Downloads and converts the model that the suites in test/real/ need. They are skipped without it.
import { connect } from "../dist/models/connect.js";

const model = await connect({ model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct" });
console.log(`The test model is at ${model.weightsPath}`);
await model.close();
