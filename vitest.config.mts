import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], testTimeout: MINUTE } },
      {
        test: {
          name: "e2e",
          include: ["test/e2e/**/*.test.ts"],
          globalSetup: "test/e2e/install-tools.ts",
          // One control plane at a time.
          poolOptions: { forks: { singleFork: true } },
          testTimeout: 6 * MINUTE,
          hookTimeout: 4 * MINUTE,
        },
      },
    ],
  },
});
