import { expect, it } from "vitest";
import { start } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { tool } from "../sandbox/tools";

it.each([".github/workflows/ci.yml", ".github/workflows/release.yml"])("actionlint accepts %s", async (file) => {
  const { code, output } = await start(await tool("actionlint"), [file], { cwd: CHECKOUT }).ended;

  expect([code, output]).toEqual([0, ""]);
});
