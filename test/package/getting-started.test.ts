// The manual's install commands, as written, in a new clone.
import { join } from "node:path";
import { expect, it } from "vitest";
import { README } from "../sandbox/manual";
import { run } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { scratch } from "../unit/support";

it("makes a project in which the manual's program compiles", async () => {
  const folder = scratch();
  const cwd = join(folder, "clone");
  await run("git", ["clone", "--quiet", CHECKOUT, cwd]);
  const env = {
    ...process.env,
    PULUMI_HOME: join(folder, "home"),
    npm_config_prefer_offline: "true",
    PROGRAM: README.program,
  };
  const compile =
    'printf %s "$PROGRAM" > index.ts && npx tsc --noEmit --strict --skipLibCheck --module node16 index.ts';

  const { stdout } = await run("bash", ["-e", "-c", `${README.install}${compile}\nnpx knative-stack versions`], {
    cwd,
    env,
  });

  expect(stdout).toContain("1.23");
});
