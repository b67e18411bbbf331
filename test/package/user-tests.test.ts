// A user's own unit tests, under each runner's default settings, against the packed tarball.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { consumer, OLDEST_KUBERNETES, pack } from "../sandbox/consumer";
import { start } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { PULUMI_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";
import { openWorkspace, type Workspace } from "../sandbox/workspace";

const COMMON_JS = `const assert = require("node:assert"), pulumi = require("@pulumi/pulumi"), { KnativeService, KnativeStack } = require("knative-stack");`;

/** The timeouts are raised for a busy machine, and nothing else is set. */
const RUNNERS = {
  jest: {
    extension: "js",
    head: COMMON_JS,
    command: ["node_modules/jest/bin/jest.js", "--testTimeout=60000"],
    oneError: /^Tests: +1 failed, 1 total$/m,
  },
  vitest: {
    extension: "mjs",
    head: `import assert from "node:assert"; import * as pulumi from "@pulumi/pulumi"; import { KnativeService, KnativeStack } from "knative-stack"; import { test } from "vitest";`,
    command: [join(CHECKOUT, "node_modules/vitest/vitest.mjs"), "run", "--testTimeout=60000"],
    oneError: /^ +Errors +1 error$/m,
  },
  node: {
    extension: "js",
    head: `${COMMON_JS} const { test } = require("node:test");`,
    command: ["--test", "--test-reporter=tap"],
    oneError: /^# fail 1$/m,
  },
};

const SET_UP = `
  const made = new Map();
  const newResource = ({ name, inputs }) => (made.set(name, inputs), { id: name, state: inputs });
  const mock = () => pulumi.runtime.setMocks({ newResource, call: () => ({}) });
  const valueOf = (output) => new Promise((resolve) => output.apply(resolve));
  const refused = { serving: { domain: pulumi.output("https://apps.test") } };`;

const passing = (mirror: string) => `
  test("installs", async () => {
    await mock();
    const kafka = { broker: true, channel: true, sink: true, bootstrapServers: ["kafka:9092"] };
    const stack = new KnativeStack("a", { version: "1.23", registry: { mirror: "mirror.test" }, eventing: { kafka } });
    const hello = new KnativeService("hello", { image: "apps.test/hello" }, { dependsOn: [stack] });
    await stack.finished;
    assert.equal(await valueOf(hello.url), "http://hello.default.svc.cluster.local");
    const outputs = await valueOf(pulumi.all([stack.servingVersion, stack.eventingVersion, stack.ingressIp]));
    assert.equal(outputs.join(), "1.23.0,1.23.0,192.0.2.1");
    assert.equal(made.get("a-eventing").spec.additionalManifests.length, 3);
    assert.match(made.get("a-operator-deployment-knative-operator").spec.template.spec.containers[0].image, /^mirror.test/);
  });
  test("downloads from a mirror that it names", async () => {
    await mock();
    const operator = { version: "1.23.0", release: { baseUrl: "${mirror}" } };
    const eventing = { kafka: { sink: true, release: { baseUrl: "${mirror}/kafka" } } };
    await valueOf(new KnativeStack("d", { operator, eventing }).eventingVersion);
    assert.match([...made.keys()].join(), /d-operator-customresourcedefinition-/);
    assert.match([...made.keys()].join(), /d-operator-manifest-kafka-sink/);
  });
  test("expects refusals", async () => {
    await mock();
    assert.throws(() => new KnativeStack("b", { serving: { ingress: "kourrier" } }), /Did you mean "kourier"/);
    await assert.rejects(new KnativeStack("c", refused).finished, /serving.domain/);
  });`;

const ENDING_EARLY = `
  test("awaits only the first output", async () => {
    await mock();
    const stack = new KnativeStack("f", { replicas: 2, scheduling: { priorityClassName: "platform" } });
    assert.equal(await valueOf(stack.servingNamespace), "knative-serving");
  });`;

/** An output that rejects calls no `apply`, so Jest and Vitest wait out this test's time limit. */
const failing = (output: string) => `
  test("does not expect its refusal", async () => {
    await mock();
    assert.ok(await valueOf(${output}));
  }, 15_000);`;

let workspace: Workspace;
let project: Project;
let proxy: string;
let connections = 0;

beforeAll(async () => {
  workspace = await openWorkspace(await tools(PULUMI_TOOLS));
  const devDependencies = { jest: "29.7.0" };
  project = await consumer(workspace, "tested", await pack(workspace), OLDEST_KUBERNETES, { devDependencies });
  // A download from the default address would end here.
  const server = createServer().listen(0, "127.0.0.1");
  server.on("connection", (socket) => (connections++, socket.destroy()));
  await once(server, "listening");
  proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return () => (server.close(), workspace.stop());
}, 10 * 60_000);

describe.each(Object.entries(RUNNERS))("%s", (runner, { extension, head, command, oneError }) => {
  function runTests(name: string, tests: string) {
    const file = `${runner}-${name}.test.${extension}`;
    const { PATH, TMPDIR } = project.env;
    const env = { PATH, TMPDIR, HOME: join(project.folder, runner), HTTPS_PROXY: proxy, NO_COLOR: "1" };
    project.file(file, head + SET_UP + tests);
    return start(process.execPath, [...command, file], { cwd: project.folder, env }).ended;
  }

  it("passes with a cold cache and no network", async () => {
    expect(existsSync(join(project.folder, runner))).toBe(false);

    const { code, output } = await runTests("passing", passing(workspace.releases.url));

    expect([code, connections], output).toEqual([0, 0]);
    expect(output).toMatch(/3 passed|# pass 3/);
  });

  it("passes where the last test ends before the component does", async () => {
    const { code, output } = await runTests("early", ENDING_EARLY);

    expect(code, output).toBe(0);
  });

  it.each([
    [
      "a stack",
      `new KnativeStack("e", refused).servingVersion`,
      /serving.domain: "https:..apps.test" is not valid here/g,
    ],
    [
      "a Service",
      `new KnativeService("e", { image: "app:1", port: pulumi.output(8012) }).url`,
      /port: .*\[reserved\]/g,
    ],
  ])("reports the refusal of %s as one error", async (_, refused, message) => {
    const { code, output } = await runTests("failing", failing(refused));

    expect(code).toBe(1);
    expect(output).toMatch(oneError);
    expect(output.match(message), output).toHaveLength(1);
  });
});
