// Both tutorials and the README, as written, on one install of Knative.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { blocksOf, follow, sectionsOf, TUTORIALS } from "../sandbox/manual";
import { until } from "../sandbox/processes";
import { CHECKOUT, Project } from "../sandbox/project";
import { tool } from "../sandbox/tools";
import { useRealSandbox } from "./support";

const CLEAN_UP = "Clean up";

const sandbox = useRealSandbox();
let project: Project;
let kindsPort: Server;

const fromTemplate = (name: string) => readFileSync(join(CHECKOUT, "template", name), "utf8");

/** Stands in for `npm run new -- ../hello`. The packages are the sandbox's, one folder up. */
async function newProject() {
  const PATH = [dirname(await tool("kubectl")), sandbox.env.PATH].join(delimiter);
  const env = { ...sandbox.env, PATH, npm_config_update_notifier: "false" };
  project = new Project(join(sandbox.folder, "hello"), env);
  for (const name of ["Pulumi.yaml", "package.json", "tsconfig.json", "index.ts"])
    project.file(name, fromTemplate(name).replace(/\$\{(PROJECT|DESCRIPTION)\}/g, "hello"));
  const bin = join(project.folder, "node_modules", ".bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "knative-stack"), `#!/bin/sh\nexec node "${CHECKOUT}/dist/cli/main.js" "$@"\n`, {
    mode: 0o755,
  });
  // At a terminal, curl shows no progress either.
  writeFileSync(join(env.HOME, ".curlrc"), "no-progress-meter\n");
  await project.pulumi("stack", "init", "dev");
}

/** Stands in for `kind create cluster`: forwards the port that kind.yaml names, to the Service with that node port. */
function forwardAsKindDoes(): Server {
  const [{ listenAddress, hostPort, containerPort }] = parse(fromTemplate("kind.yaml")).nodes[0].extraPortMappings;
  const find = async () =>
    (await sandbox.api.list("Service"))
      .flatMap(({ spec }) => (spec.ports ?? []).map((port) => ({ ...port, host: spec.clusterIP })))
      .find(({ nodePort }) => nodePort === containerPort);
  let target: { port: number; host: string } | undefined;
  return createServer(async (client) => {
    target ??= await find();
    if (target) pipeline(client, connect(target.port, target.host), client, () => undefined);
    else client.destroy();
  }).listen(hostPort, listenAddress);
}

/** Serving would ask each image's registry for a digest, and the sandbox has no route there. */
function skipTagResolving() {
  const data = { "registries-skipping-tag-resolving": "ghcr.io,gcr.io" };
  const patch = () => sandbox.api.patch("ConfigMap", "knative-serving/config-deployment", { data });
  return until("Serving's config", patch, 300);
}

function followAllButTheCleanUp(page: string) {
  for (const { heading, blocks } of sectionsOf(page))
    if (heading !== CLEAN_UP && blocks.some(({ mark }) => mark !== "not run"))
      it(heading, () => follow(blocks, project));
}

beforeAll(async () => {
  await newProject();
  kindsPort = forwardAsKindDoes();
  sandbox.shortenDrains();
  // If this gives up, the first `pulumi up` has failed, and says why.
  skipTagResolving().catch(() => undefined);
});

afterAll(() => void kindsPort?.close());

it("leaves out only the commands that need a registry or Docker, the demo and the tests", () => {
  const commands = [...TUTORIALS, "README.md"]
    .flatMap((page) => blocksOf(page).filter(({ mark }) => mark === "not run"))
    .flatMap(({ code }) => code.trim().split("\n"))
    .map((line) => line.replace(/ +#.*/, ""))
    .filter((command) => !/^npm (run )?test/.test(command));

  expect([...new Set(commands)]).toEqual([
    // test/package/template.test.ts runs these two.
    "npm run new -- ../hello",
    "cd ../hello",
    "kind create cluster --config kind.yaml --wait 5m",
    "kind delete cluster",
    "npm run demo",
  ]);
});

describe.each(TUTORIALS)("%s", followAllButTheCleanUp);

describe("README.md", () => {
  // Its reader has a new project, whose revisions count from 1.
  beforeAll(async () => {
    const hello = await project.urn("hello");
    await project.pulumi("destroy", "--yes", "--skip-preview", "--target", hello, "--target-dependents");
    cpSync(join(CHECKOUT, "template", "index.ts"), join(project.folder, "index.ts"));
  });

  followAllButTheCleanUp("README.md");
});

it.each(TUTORIALS)("leaves nothing of Knative after the clean-up of %s", async (page) => {
  await follow(blocksOf(page, CLEAN_UP), project);

  expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
});
