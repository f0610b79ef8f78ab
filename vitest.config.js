import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    reporters: ["default", "./test/support/skip-reporter.ts"],
    // The workers mostly wait for a command or a model, so none of the cores need be kept free.
    maxWorkers: "100%",
    // Projects start in the order of their names, so the long files do not trail at the end.
    projects: [
      { test: { name: "faults", include: ["test/cli/faults.test.ts"], testTimeout: 120_000 } },
      {
        test: {
          name: "real",
          include: ["test/real/**/*.test.ts"],
          // llama.cpp and PyTorch slow sharply when their threads outnumber the free cores.
          env: { SWAPGATE_THREADS: "1", OMP_NUM_THREADS: "1" },
          // Ollama 0.24 can crash when /api/ps is asked while it unloads. Only a lost server earns a second try.
          retry: { count: 1, delay: 10_000, condition: /Cannot reach .*\(ECONN(RESET|REFUSED)\)/ },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          name: "stand-in",
          include: ["test/cli/**/*.test.ts"],
          exclude: ["test/cli/faults.test.ts"],
          testTimeout: 120_000,
        },
      },
      {
        // A long run by hand has no limit on its time.
        test: {
          name: "seeded",
          include: ["test/fuzz/*.test.ts"],
          testTimeout: process.env.SWAPGATE_FUZZ_RUNS ? 0 : 120_000,
        },
      },
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], testTimeout: 120_000 } },
    ],
  },
});
