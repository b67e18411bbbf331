// This repository's workflows, as far as they can be tried without GitHub and npm.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { run, start } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { tool } from "../sandbox/tools";
import { scratch } from "../unit/support";

const WORKFLOWS = join(CHECKOUT, ".github/workflows");

it.each(readdirSync(WORKFLOWS))("actionlint accepts %s", async (file) => {
  const { code, output } = await start(await tool("actionlint"), [join(WORKFLOWS, file)], { cwd: CHECKOUT }).ended;

  expect([code, output]).toEqual([0, ""]);
});

describe("the release", () => {
  const { jobs }: any = load(readFileSync(join(WORKFLOWS, "release.yml"), "utf8"));

  function runStep(job: string, name: string, cwd: string, env: object) {
    const { run: script } = jobs[job].steps.find((step) => step.name === name);
    return run("bash", ["-e", "-c", script], {
      cwd,
      env: { PATH: cwd + delimiter + process.env.PATH, HOME: cwd, ...env },
    });
  }

  it("gives no right to write or to publish to the job that installs dependencies", () => {
    const rights = Object.entries<any>(jobs).map(([name, { permissions, steps }]) => ({
      name,
      permissions,
      hasCheckout: steps.some(({ uses }) => uses?.startsWith("actions/checkout")),
    }));

    expect(rights).toEqual([
      { name: "tarball", permissions: { contents: "read" }, hasCheckout: true },
      { name: "github", permissions: { contents: "write" }, hasCheckout: false },
      { name: "npm", permissions: { "id-token": "write" }, hasCheckout: false },
    ]);
  });

  it("names the repository that it runs in", async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, "package.json"), "{}");
    const env = {
      GITHUB_SERVER_URL: "https://git.test",
      GITHUB_REPOSITORY: "a/b",
      npm_config_update_notifier: "false",
    };

    await runStep("tarball", "Name this repository in package.json", cwd, env);

    const { repository } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
    expect(repository).toEqual({ type: "git", url: "git+https://git.test/a/b.git" });
  });

  it.each([
    ["v1.0.0", "first-token", "latest\n//registry.test/:_authToken=${NPM_TOKEN}\n"],
    ["v1.1.0", "", "latest\n"],
    ["v2.0.0-rc.1", "", "next\n"],
  ])("has a stand-in for npm publish %s with provenance, given the token '%s'", async (tag, token, rest) => {
    const cwd = scratch();
    const npm = `if [ "$1" = config ]; then echo https://registry.test/; else echo "$@"; cat .npmrc 2>/dev/null || true; fi`;
    writeFileSync(join(cwd, "npm"), `#!/bin/sh\n${npm}\n`, { mode: 0o755 });
    writeFileSync(join(cwd, "package.tgz"), "");

    const { stdout } = await runStep("npm", "Publish the tarball", cwd, { GITHUB_REF_NAME: tag, NPM_TOKEN: token });

    expect(stdout).toBe(`publish ./package.tgz --provenance --access public --tag ${rest}`);
  });
});
