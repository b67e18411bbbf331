// Modules of the last release, from this repository's history, for the tests that compare today's planners with them.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { CHECKOUT } from "../sandbox/project";
import { extractRelease, FORMATS } from "../sandbox/released";

/** The result has the exports of these modules of its src/ once the file's tests begin. */
export function lastRelease(...modules: string[]): any {
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-before-"));
  const exported = {};
  beforeAll(async () => {
    extractRelease(FORMATS[3], folder);
    // Both planners get today's catalog, so that a new release of Knative changes neither.
    cpSync(join(CHECKOUT, "src/catalog/data"), join(folder, "src/catalog/data"), { recursive: true });
    for (const name of modules) Object.assign(exported, await import(join(folder, "src", `${name}.ts`)));
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  return exported;
}
