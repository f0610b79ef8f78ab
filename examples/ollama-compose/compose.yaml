# Ollama for measuring: reachable from this machine only, with bounded memory and one request at a time.
#
#   docker compose up -d
#   swapgate doctor --model llama3.2:3b --pull --container ollama

services:
  ollama:
    image: ollama/ollama:0.24.0
    container_name: ollama
    restart: unless-stopped
    ports:
      # Without the address, Docker would publish the port on every interface, past most firewalls.
      - "127.0.0.1:11434:11434"
    environment:
      OLLAMA_KEEP_ALIVE: 30m
      OLLAMA_NUM_PARALLEL: "1"
      OLLAMA_MAX_LOADED_MODELS: "1"
      OLLAMA_NO_CLOUD: "1"
    # Equal limits leave no swap: a model that does not fit fails, where it would otherwise crawl.
    mem_limit: 16g
    memswap_limit: 16g
    volumes:
      - models:/root/.ollama

volumes:
  models:
