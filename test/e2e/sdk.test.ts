// The guards that rely on hidden members of Pulumi's SDK, on the oldest SDK that package.json allows and on the newest.
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { NEWEST_TESTED_SDK } from "../../src/pulumi/sdk-contract";
import { pathOf } from "../sandbox/api";
import { consumer, NEWEST_KUBERNETES, OLDEST_SDK, pack } from "../sandbox/consumer";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { answerFor } from "../sandbox/simulated/controllers";
import { tool } from "../sandbox/tools";
import { recordOf } from "../unit/events/support";
import { namespace, useSandbox } from "./support";

const sandbox = useSandbox();
const projects: Record<string, Project> = {};

// The two installs mostly wait for the registry and the disk, so they run side by side.
beforeAll(async () => {
  const tarball = await pack(sandbox);
  [projects.oldest, projects.newest] = await Promise.all([
    consumer(sandbox, "oldest", tarball, NEWEST_KUBERNETES, {}, OLDEST_SDK),
    consumer(sandbox, "newest", tarball, NEWEST_KUBERNETES, {}, NEWEST_TESTED_SDK),
  ]);
  projects.newest.env.PATH = dirname(await tool("new-node")) + delimiter + projects.newest.env.PATH;
});

it("installs Knative from an ES module on the newest SDK, and says that an adoption needs an upsert", async () => {
  const project = await sandbox.project("knative", (blank) => {
    blank.file("package.json", JSON.stringify({ type: "module", main: "index.js" }));
    blank.shareModulesOf(projects.newest);
  });
  const program = (args) => `import { KnativeStack } from "knative-stack";
    export const version = new KnativeStack("knative", ${JSON.stringify(args)}).eventingVersion;`;

  await project.file("index.js", program({ serving: { enabled: false } })).up();

  expect(await project.outputs()).toEqual({ version: "1.23.0" });
  await sandbox.api.apply(namespace("knative-serving"));
  await sandbox.api.apply({
    apiVersion: "operator.knative.dev/v1beta1",
    kind: "KnativeServing",
    metadata: { name: "knative-serving", namespace: "knative-serving" },
  });
  expect(
    await project.file("index.js", program({ adopt: true, serving: { domain: "apps.test" } })).fails("preview"),
  ).toContain("[adopt-provider]");
});

describe.each([
  ["oldest", OLDEST_SDK],
  ["newest", NEWEST_TESTED_SDK],
])("on the %s SDK, %s", (name, version) => {
  let project: Project;
  let stops: (() => void)[];
  const broker = (id: string, opts = "{}") => `new KnativeBroker("${id}", { namespace: "${name}" }, ${opts});`;
  const trigger = (to: string) =>
    `new KnativeTrigger("to-${to}", { namespace: "${name}", broker: "${to}", subscriber: "http://a.test" });`;
  const get = (id: string) => sandbox.api.call("GET", pathOf("Broker", `${name}/${id}`, "eventing.knative.dev/v1"));

  beforeAll(async () => {
    project = projects[name];
    await sandbox.api.apply(namespace(name));
    stops = ["Broker", "Trigger"].map((kind) => answerFor(sandbox.api, recordOf(kind)));
    const installed = readFileSync(join(project.folder, "node_modules/@pulumi/pulumi/package.json"), "utf8");
    expect(JSON.parse(installed).version).toBe(version);
  });
  afterAll(() => stops.forEach((stop) => stop()));

  it("loses none of the SDK's debug lines by sending them in batches", async () => {
    const names = Array.from({ length: 5 }, (_, index) => `logged-${index}`);

    const { output } = await project.program(names.map((id) => broker(id)).join("\n")).pulumi("preview", "--debug");

    for (const id of names)
      expect(output).toMatch(new RegExp(`RegisterResourceOutputs RPC finished: urn=\\S+::${id};`));
    expect(output).toMatch(/debug: Registering resource.*\n\s*(?!debug:)(Register|Invok)/);
  });

  it("previews and deploys a Broker that is made inside an apply, and one that a timer makes", async () => {
    project.program(`${trigger("applied")} ${trigger("late")}
      new k8s.core.v1.ConfigMap("first", { metadata: { namespace: "${name}" } }).id.apply(() => { ${broker("applied")} });
      setTimeout(() => { ${broker("late")} }, 1500);`);

    const { output } = await project.pulumi("up", "--yes");

    expect(output).toMatch(/warning: broker: it needs Broker \w+\/applied, .*\[prerequisite\]/);
    expect(output).not.toContain("/late, which");
    expect([await get("applied"), await get("late")]).not.toContain(undefined);
  });

  it("refuses to delete what is in use and to rename without an alias, and follows an alias", async () => {
    const others = trigger("applied") + trigger("late") + broker("applied");
    const renamed = (opts: string) => `new KnativeBroker("renamed", { name: "late", namespace: "${name}" }, ${opts});`;
    const { uid } = (await get("late")).metadata;

    expect(await project.program(others).upFails()).toMatch(/Broker \w+\/late, which this update deletes. \[in-use\]/);
    expect(await project.program(others + renamed("{}")).upFails()).toContain("[renamed]");
    await project.program(others + renamed(`{ aliases: [{ name: "late" }] }`)).up();

    expect((await get("late")).metadata.uid).toBe(uid);
  });

  it("names the SDK and the member where a hidden one is gone, before anything is deleted", async () => {
    project.program(`delete pulumi.runtime.getMonitor().__proto__.__proto__.getChannel; ${broker("other")}`);

    expect(await project.upFails()).toContain(
      `cannot work with @pulumi/pulumi ${version}, which lacks monitor.getChannel`,
    );
    expect(await get("applied")).toBeDefined();
  });

  /** Runs a script of the Automation API, in which `update(stack, code)` gives how an inline `up` has ended. */
  async function inline(script: string) {
    project.file(
      "inline.js",
      `const pulumi = require("@pulumi/pulumi"), k8s = require("@pulumi/kubernetes");
      const { LocalWorkspace } = require("@pulumi/pulumi/automation"), { KnativeBroker, KnativeTrigger } = require("knative-stack");
      async function update(stackName, code) {
        const stack = await LocalWorkspace.createOrSelectStack({ projectName: "inline-${name}", stackName, program: async () => void code() });
        return stack.up().then(() => "passed", ({ message }) => /\\[[a-z-]+\\]$/m.exec(message)?.[0] ?? message);
      }
      (async () => { const results = await (async () => { ${script} })(); process.exitCode = 0; console.log(JSON.stringify(results)); })();`,
    );
    return JSON.parse((await run("node", ["inline.js"], { cwd: project.folder, env: project.env })).stdout);
  }

  it("keeps inline runs of one process apart, knows their options, and deletes nothing after a refusal", async () => {
    const results = await inline(`
      const slowly = { transforms: [() => new Promise((resolve) => setTimeout(resolve, 2000))] };
      const retaining = () => ({ parent: new pulumi.ComponentResource("my:index:Team", "team", {}, { retainOnDelete: true }) });
      const together = await Promise.all([
        update("good", () => { ${broker("good", "slowly")} ${trigger("good")} ${broker("kept", "retaining()")} }),
        update("bad", () => { ${trigger("absent")} }),
      ]);
      // As a host does that has seen one of its runs fail.
      process.exitCode = 1;
      const inUse = await update("good", () => { ${trigger("good")} });
      const refused = await update("good", () => { new KnativeBroker("good", { namespace: "${name}", delivery: { retry: pulumi.output(-1) } }); });
      return [...together, inUse, refused];`);

    expect(results).toEqual(["passed", "[prerequisite]", "[in-use]", "[invalid-value]"]);
    expect((await get("good")).metadata).not.toHaveProperty("deletionTimestamp");
    expect((await get("kept")).metadata.annotations["knative-stack/retained"]).toBe("true");
  });
});
