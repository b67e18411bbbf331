import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTE = 60_000;

/** Hooks install and delete whole projects, while a build may have both cores. */
const patient = { testTimeout: 6 * MINUTE, hookTimeout: 4 * MINUTE };

const globalSetup = "test/install-tools.ts";
const setupFiles = "test/yield-between-tests.ts";

/** The longest files start first, so that both lanes end at about the same time. Vitest would go by a file's size. */
const LONGEST = /e2e\/(upgrade|platform|examples|package|recovery|sdk|lifecycle|replacement|production)\./;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // A file of the e2e suite starts a cluster, and keeps about one core busy.
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          setupFiles,
          testTimeout: MINUTE,
          hookTimeout: MINUTE,
        },
      },
      // The first needs none of Knative's programs, but the Operator's manifests.
      ...["package", "tools"].map((name) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          globalSetup,
          setupFiles,
          ...patient,
          testTimeout: 15 * MINUTE,
        },
      })),
      { test: { name: "e2e", include: ["test/e2e/**/*.test.ts"], globalSetup, ...patient } },
      // `npm run test:real` installs the tools, and starts each file cut off from the network.
      { test: { name: "real", include: ["test/real/*.test.ts"], ...patient } },
    ],
  },
});
