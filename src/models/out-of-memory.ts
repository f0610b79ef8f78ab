/** What Ollama, llama.cpp, node-llama-cpp and CUDA say, and how the kernel ends a process that it has no memory for. */
const SIGNS =
  /out of memory|\bOOM\b|more (system|gpu) memory|insufficient (system )?(memory|v?ram)|not enough (memory|v?ram)|too large for the available|(failed|unable) to allocate|cannot allocate|bad_alloc|cudaMalloc failed|signal: killed|SIGKILL/i;

export function isOutOfMemory(message: string): boolean {
  return SIGNS.test(message);
}
