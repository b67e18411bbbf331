// Ties a sandbox to a test file, or to one `describe` of it.
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach } from "vitest";
import type { Sandbox } from "./base";
import { QUICK_PASSPHRASE } from "./tool-list";

/**
 * One cluster for tests that run in order, each starting from what the one before left. After a failure the rest
 * are skipped, as they would only fail for that reason, unless they are `independent`.
 *
 * Pulumi saves its state only at the end of an update, which is much faster, unless `checkpoints` is set.
 */
export function inOrderOn<Kind extends Sandbox>(
  start: () => Promise<Kind>,
  { checkpoints = false, independent = false } = {},
): Kind {
  const sandbox = {} as Kind;
  beforeAll(async () => {
    // The lanes keep every core busy, so a Go program's second thread would only spin. Each program inherits this.
    process.env.GOMAXPROCS = "1";
    Object.assign(sandbox, await start());
    Object.assign(sandbox.env, {
      NODE_OPTIONS: `--v8-pool-size=1 --max-semi-space-size=64 --require ${JSON.stringify(join(__dirname, "preload.js"))}`,
      PULUMI_CONFIG_PASSPHRASE: QUICK_PASSPHRASE,
    });
    if (!checkpoints) Object.assign(sandbox.env, { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" });
  });
  if (!independent) skipAfterFailure();
  afterAll(() => sandbox.stop?.());
  return sandbox;
}

/** For the tests of the current file or `describe`. */
export function skipAfterFailure() {
  let failed = false;
  beforeEach(({ skip, onTestFailed }) => {
    skip(failed, "an earlier test on this cluster failed");
    onTestFailed(() => void (failed = true));
  });
}
