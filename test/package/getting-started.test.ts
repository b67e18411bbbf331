// The programs of the README and the tutorials. test/real runs them without types, which a reader's Pulumi checks.
import { copyFileSync, cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { blocksOf, edit, TUTORIALS } from "../sandbox/manual";
import { start } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { scratch } from "../unit/support";

const [FIRST, SECOND] = TUTORIALS;

/** The pages that a reader may follow in one new project. */
const WAYS = [["README.md"], [FIRST, SECOND], [SECOND]];

it("type-checks the template's program as it is at each command of a page", async () => {
  const folder = scratch();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(CHECKOUT, join(folder, "node_modules", "knative-stack"));
  for (const scope of ["@pulumi", "@types"])
    symlinkSync(join(CHECKOUT, "node_modules", scope), join(folder, "node_modules", scope));
  copyFileSync(join(CHECKOUT, "template", "tsconfig.json"), join(folder, "tsconfig.json"));
  for (const [way, pages] of WAYS.entries()) {
    const project = join(folder, `way-${way}`);
    cpSync(join(CHECKOUT, "template", "index.ts"), join(project, "index.ts"));
    for (const [step, block] of pages.flatMap((page) => blocksOf(page)).entries()) {
      if (block.language === "sh") cpSync(project, `${project}-step-${step}`, { recursive: true });
      else edit(block, project);
    }
  }

  const { code, output } = await start(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noEmit"], { cwd: folder }).ended;

  expect([code, output]).toEqual([0, ""]);
});
