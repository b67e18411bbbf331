// The Action's script, with stand-ins for `pulumi` and `gh`. No test runs it on GitHub.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { run, start } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { tool } from "../sandbox/tools";
import { scratch } from "../unit/support";

const SERVICE = "urn:pulumi:a::b::knative-stack:index:KnativeService";
const previewOf = (op: string) => {
  const state = { parent: `${SERVICE}::web`, inputs: { metadata: { name: "web" } } };
  const urn = `${SERVICE}$kubernetes:serving.knative.dev/v1:Service::web-service`;
  return JSON.stringify({ steps: [{ op, urn, oldState: state }], changeSummary: {} });
};

async function act(given: Record<string, string>) {
  const folder = scratch();
  const program = (name: string, body: string) =>
    writeFileSync(join(folder, name), `#!/bin/bash\n${body}\n`, { mode: 0o755 });
  program(
    "pulumi",
    `{ echo "$@"; cat "$KUBECONFIG"; env | grep -c comment-token; } > pulumi.log; printenv PREVIEW; exit "\${PREVIEW_CODE:-0}"`,
  );
  program(
    "gh",
    `if [ "$2" = --paginate ]; then printf "$COMMENTS"; else { echo "$GH_TOKEN $4 $5"; cat "\${7#body=@}"; } > gh.log; fi`,
  );
  const { runs }: any = load(readFileSync(join(CHECKOUT, "action.yml"), "utf8"));
  const { run: script, env: declared } = runs.steps.at(-1);
  const inputs = {
    ...{
      INPUT_STACK: "prod",
      INPUT_KUBECONFIG: "a kubeconfig",
      INPUT_WORK_DIR: ".",
      INPUT_FAIL_ON_DESTRUCTIVE: "true",
    },
    ...{ INPUT_GITHUB_TOKEN: "comment-token", PULL_REQUEST: "7", IS_UNTRUSTED: "false" },
  };
  expect(Object.keys(inputs)).toEqual(Object.keys(declared));
  const env = {
    ...{ PATH: folder + delimiter + process.env.PATH, GITHUB_ACTION_PATH: CHECKOUT, GITHUB_REPOSITORY: "a/b" },
    ...{ RUNNER_TEMP: folder, GITHUB_STEP_SUMMARY: join(folder, "step.md"), ...inputs, ...given },
  };
  const { code } = await start("bash", ["-c", script], { cwd: folder, env }).ended;
  const read = (name: string) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  return { code, pulumi: read("pulumi.log"), gh: read("gh.log") };
}

it("posts the summary, and keeps its token from the preview", async () => {
  expect(await act({ PREVIEW: previewOf("update") })).toEqual({
    code: 0,
    pulumi: "preview --stack prod --json --show-sames\na kubeconfig\n0\n",
    gh: expect.stringMatching(
      /^comment-token POST repos\/a\/b\/issues\/7\/comments\n<!-- knative-stack summary: prod -->\n## Knative preview: changes/,
    ),
  });
});

it("edits its earlier comment, and then fails on a destructive change unless told not to", async () => {
  const given = { PREVIEW: previewOf("delete"), COMMENTS: "11\n12\n" };

  expect(await act(given)).toMatchObject({
    code: 1,
    gh: expect.stringMatching(/PATCH \S+comments\/11\n[^]*Deletes Service/),
  });
  expect(await act({ ...given, INPUT_FAIL_ON_DESTRUCTIVE: "false" })).toMatchObject({ code: 0 });
});

it("says so where the preview did not run, and keeps the stack's name text", async () => {
  expect(await act({ PREVIEW_CODE: "255", INPUT_STACK: "$(a) --> @b" })).toMatchObject({
    code: 1,
    gh: expect.stringContaining("<!-- knative-stack summary: __a_ --_ _b -->\nThe Knative preview did not run."),
  });
});

it("runs nothing for a fork", async () => {
  expect(await act({ IS_UNTRUSTED: "true" })).toEqual({ code: 0 });
});

it("has the inputs that the example gives it", async () => {
  const cwd = scratch();
  await run("git", ["init", "--quiet"], { cwd });
  for (const folder of [".github/workflows", "node_modules"]) mkdirSync(join(cwd, folder), { recursive: true });
  symlinkSync(CHECKOUT, join(cwd, "node_modules/knative-stack"));
  const example = readFileSync(join(CHECKOUT, "examples/github-actions/preview.yml"), "utf8");
  const lint = async (text: string) => {
    writeFileSync(join(cwd, ".github/workflows/preview.yml"), text);
    return (await start(await tool("actionlint"), [], { cwd }).ended).output;
  };

  expect(await lint(example)).toBe("");
  expect(await lint(example.replace("stack: production", "stak: production"))).toContain("stak");
});
