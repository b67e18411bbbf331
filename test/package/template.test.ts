// The template, as a new user meets it: in a fresh clone, by `npm run new` and by plain `pulumi new`.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { removeAfterExit, run, start, succeeded } from "../sandbox/processes";
import { CHECKOUT, Project } from "../sandbox/project";
import { PULUMI_TOOLS, QUICK_PASSPHRASE } from "../sandbox/tool-list";
import { tool, tools } from "../sandbox/tools";
import { openWorkspace } from "../sandbox/workspace";

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
const { dependencies, devDependencies } = readJson(CHECKOUT, "template/package.json");
const PLUGIN = `resource-kubernetes-v${dependencies["@pulumi/kubernetes"]}`;

let folder: string;
let env: NodeJS.ProcessEnv;

const shell = (cwd: string, commands: string, more = {}) =>
  start("bash", ["-e", "-c", commands], { cwd: join(folder, cwd), env: { ...env, ...more } }).ended;
const sh = async (cwd: string, commands: string, more = {}) =>
  succeeded(commands, await shell(cwd, commands, more)).output;

beforeAll(async () => {
  const paths = await tools([...PULUMI_TOOLS, "knative-operator"]);
  const workspace = await openWorkspace(paths);
  // This is not under the workspace, whose links to the checkout would stand in for a missing dependency.
  folder = mkdtempSync(join(tmpdir(), "knative-template-"));
  removeAfterExit(folder);
  env = {
    ...process.env,
    ...workspace.env,
    // npm finds its registry and its cache there.
    HOME: process.env.HOME,
    PULUMI_CONFIG_PASSPHRASE: QUICK_PASSPHRASE,
    PULUMI_NODEJS_TRANSPILE_ONLY: undefined,
    npm_config_prefer_offline: "true",
    // The install script of @pulumi/kubernetes downloads the provider.
    npm_config_ignore_scripts: "true",
  };
  // So does `pulumi new`, unless the provider is among the plugins.
  const provider = paths["pulumi-resource-kubernetes"];
  mkdirSync(join(workspace.env.PULUMI_HOME, "plugins", PLUGIN), { recursive: true });
  symlinkSync(provider, join(workspace.env.PULUMI_HOME, "plugins", PLUGIN, basename(provider)));
  await run("git", ["clone", "--quiet", CHECKOUT, join(folder, "clone")]);
  return () => workspace.stop();
});

it("pins the versions that the other tests run on, and this version of the package", () => {
  const ours = readJson(CHECKOUT, "package.json");
  const { "knative-stack": source, ...others } = { ...dependencies, ...devDependencies };

  expect(source).toBe(`file:vendor/knative-stack-${ours.version}.tgz`);
  expect(ours.devDependencies).toMatchObject(others);
});

it.each([
  ["no folder", "", /^Usage:/],
  ["a flag in place of the folder", "--yes", /^Usage:/],
  ["a folder that has files", "docs", /clone.docs is not an empty folder/],
  ["a file", "README.md", /README.md is not an empty folder/],
])("refuses %s before it installs anything", async (_, args, message) => {
  const { code, output } = await shell("clone", `npm run --silent new -- ${args}`);

  expect([code, output]).toEqual([1, expect.stringMatching(message)]);
  expect(existsSync(join(folder, "clone/node_modules"))).toBe(false);
});

describe("npm run new", () => {
  beforeAll(() => sh("clone", "npm run new -- ../hello").then(() => undefined), 10 * 60_000);

  it("makes a project that previews with no further step, and leaves the clone clean", async () => {
    const { json } = await new Project(join(folder, "hello"), env).preview();

    expect(json).toContain("urn:pulumi:dev::hello::knative-stack:index:KnativeService::hello");
    expect(json).toContain('"NodePort"');
    expect(await sh("clone", "git status --porcelain")).toBe("");
  });

  it("has a unit test that passes, and that fails for a mistake in the args", async () => {
    expect(await sh("hello", "npm test")).toMatch(/pass 1$/m);

    const mistake = `sed -i 's|path: "/"|path: "healthz"|' bin/index.js && node --test bin/index.test.js`;
    const { code, output } = await shell("hello", mistake);

    expect([code, output]).toEqual([1, expect.stringContaining("smokeTests[0].path")]);
  });

  it("commits all that its workflow needs, and takes the package from no registry", async () => {
    const files = (await sh("hello", "git init --quiet && git add . && git ls-files")).split("\n");
    const { resolved } = readJson(folder, "hello/package-lock.json").packages["node_modules/knative-stack"];

    expect(resolved).toBe(dependencies["knative-stack"]);
    expect(files).toEqual(expect.arrayContaining([resolved.replace("file:", ""), "package-lock.json"]));
    expect(files.filter((file) => /^(bin|node_modules)\//.test(file))).toEqual([]);
    // It also checks the inputs against the action that was installed.
    expect(await sh("hello", `"${await tool("actionlint")}"`)).toBe("");
  });
});

it("works with plain `pulumi new`, for a cluster with load balancers and on Node 24", async () => {
  const PATH = dirname(await tool("new-node")) + delimiter + env.PATH;
  rmSync(join(folder, "clone/template/vendor"), { recursive: true, force: true });

  await sh("clone", "npm run new -- --pack-only");
  const output = await sh(
    "clone",
    `pulumi new "$PWD/template" --dir ../cloud --yes --config loadBalancer=true && cd ../cloud && npm test`,
    { PATH },
  );
  const { json } = await new Project(join(folder, "cloud"), { ...env, PATH }).preview();

  expect(output).toMatch(/pass 1$/m);
  expect(output).not.toContain("EBADENGINE");
  expect(json).toContain("urn:pulumi:dev::cloud::knative-stack:index:KnativeService::hello");
  expect(json).not.toContain('"NodePort"');
  expect(readdirSync(join(env.PULUMI_HOME!, "plugins"))).toEqual([PLUGIN]);
});
