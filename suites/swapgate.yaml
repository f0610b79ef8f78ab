# yaml-language-server: $schema=.swapgate/config.schema.json
# Everything here is optional. Flags override the environment, which overrides this file.

# host: http://127.0.0.1:11434

# Cases fail with `memory` when the model's resident memory passes this.
# max_memory: 20G

# Limits for each job. A case's own limit_ms wins.
jobs:
  command_help:
    limit_ms: 12000
  extraction:
    limit_ms: 15000
  local_qa:
    limit_ms: 20000
  summaries:
    limit_ms: 30000
    min_pass_rate: 0.8 # of the cases that are not critical
    # severity: { verbose: fail }

# Short names for --model.
# models:
#   daily:
#     model: llama3.2:3b
#   gpu-box:
#     host: http://gpu-box.lan:8000
#     model: Qwen/Qwen3-8B
#     api_key_env: VLLM_API_KEY
#     settings: { think: "off" }
