// The Action's script, with the real `gh` and stand-ins for `pulumi` and GitHub's API. No test runs it on GitHub.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { load } from "js-yaml";
import { expect, it, onTestFinished } from "vitest";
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

/** Has `gh` send every request to a socket in this folder, whatever its host. Gives the list of those requests. */
async function serveGitHub(folder: string, comments: object[]) {
  const requests: { to: string; token?: string; comment?: string }[] = [];
  const server = createServer(async (request, response) => {
    const { method, headers, url } = request;
    const to = `${method} ${headers.host}${url!.split("?")[0]}`;
    requests.push({ to, token: headers.authorization, comment: JSON.parse((await text(request)) || "{}").body });
    response.setHeader("content-type", "application/json").end(JSON.stringify(method === "GET" ? comments : {}));
  });
  await once(server.listen(join(folder, "api")), "listening");
  onTestFinished(() => void server.close());
  writeFileSync(join(folder, "config.yml"), `version: "1"\nhttp_unix_socket: ${join(folder, "api")}\n`);
  return requests;
}

async function act(given: Record<string, string>, comments: object[] = []) {
  const folder = scratch();
  const pulumi = `{ echo "$@"; cat "$KUBECONFIG"; env | grep -c comment-token; } > pulumi.log; printenv PREVIEW; exit "\${PREVIEW_CODE:-0}"`;
  writeFileSync(join(folder, "pulumi"), `#!/bin/bash\n${pulumi}\n`, { mode: 0o755 });
  symlinkSync(await tool("gh"), join(folder, "gh"));
  const requests = await serveGitHub(folder, comments);
  const { runs }: any = load(readFileSync(join(CHECKOUT, "action.yml"), "utf8"));
  const { run: script, env: declared } = runs.steps.at(-1);
  const inputs = {
    INPUT_STACK: "prod",
    INPUT_KUBECONFIG: "a kubeconfig",
    INPUT_WORK_DIR: ".",
    INPUT_FAIL_ON_DESTRUCTIVE: "true",
    INPUT_GITHUB_TOKEN: "comment-token",
    PULL_REQUEST: "7",
    IS_UNTRUSTED: "false",
  };
  expect(Object.keys(inputs)).toEqual(Object.keys(declared));
  const env = {
    PATH: folder + delimiter + process.env.PATH,
    HOME: folder,
    GH_CONFIG_DIR: folder,
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    GITHUB_ACTION_PATH: CHECKOUT,
    GITHUB_SERVER_URL: "https://github.com",
    GITHUB_API_URL: "https://api.github.com",
    GITHUB_REPOSITORY: "a/b",
    GITHUB_STEP_SUMMARY: join(folder, "step.md"),
    RUNNER_TEMP: folder,
    ...inputs,
    ...given,
  };
  const { code } = await start("bash", ["-c", script], { cwd: folder, env }).ended;
  const log = join(folder, "pulumi.log");
  return { code, pulumi: existsSync(log) ? readFileSync(log, "utf8") : undefined, requests };
}

it("posts the summary, and keeps its token from the preview", async () => {
  const { code, pulumi, requests } = await act({ PREVIEW: previewOf("update") });

  expect(code).toBe(0);
  expect(pulumi).toBe("preview --stack prod --json --show-sames\na kubeconfig\n0\n");
  expect(requests.at(-1)).toEqual({
    to: "POST api.github.com/repos/a/b/issues/7/comments",
    token: "token comment-token",
    comment: expect.stringMatching(/^<!-- knative-stack summary: prod -->\n## Knative preview: changes/),
  });
});

it.each([
  ["GitHub Enterprise Server", "git.example.com", "git.example.com/api/v3"],
  ["a server with a port", "git.example.com:8443", "git.example.com:8443/api/v3"],
  ["GitHub Enterprise Cloud on ghe.com", "example.ghe.com", "api.example.ghe.com"],
])("on %s, sends its own token to that server alone, whatever the job has set for gh", async (_, server, api) => {
  const runner = { GITHUB_SERVER_URL: `https://${server}`, GITHUB_API_URL: `https://${api}` };
  const job = { GH_HOST: "other.example.com", GH_TOKEN: "other", GH_ENTERPRISE_TOKEN: "other" };

  const { code, requests } = await act({ PREVIEW: previewOf("update"), ...runner, ...job });

  expect(requests).toMatchObject([
    { to: `GET ${api}/repos/a/b/issues/7/comments`, token: "token comment-token" },
    { to: `POST ${api}/repos/a/b/issues/7/comments`, token: "token comment-token" },
  ]);
  expect(code).toBe(0);
});

it("edits its earlier comment, and then fails on a destructive change unless told not to", async () => {
  const comment = (id, type, stack) => ({ id, user: { type }, body: `<!-- knative-stack summary: ${stack} -->\n` });
  const comments = [
    comment(9, "User", "prod"),
    comment(10, "Bot", "dev"),
    comment(11, "Bot", "prod"),
    comment(12, "Bot", "prod"),
  ];
  const given = { PREVIEW: previewOf("delete") };

  const { code, requests } = await act(given, comments);

  expect(code).toBe(1);
  expect(requests.at(-1)).toMatchObject({
    to: "PATCH api.github.com/repos/a/b/issues/comments/11",
    comment: expect.stringContaining("Deletes Service"),
  });
  expect(await act({ ...given, INPUT_FAIL_ON_DESTRUCTIVE: "false" }, comments)).toMatchObject({ code: 0 });
});

it("says so where the preview did not run, and keeps the stack's name text", async () => {
  const { code, requests } = await act({ PREVIEW_CODE: "255", INPUT_STACK: "$(a) --> @b" });

  expect(code).toBe(1);
  expect(requests.at(-1)?.comment).toContain(
    "<!-- knative-stack summary: __a_ --_ _b -->\nThe Knative preview did not run.",
  );
});

it("runs nothing for a fork", async () => {
  expect(await act({ IS_UNTRUSTED: "true" })).toEqual({ code: 0, requests: [] });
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
