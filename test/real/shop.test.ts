// examples/shop, by the commands of its README. `npm run new` needs a registry, so test/package runs that.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { CHECKS } from "../../src/core/checks";
import { run, until } from "../sandbox/processes";
import { CHECKOUT, Project } from "../sandbox/project";
import { APP_IMAGE, call } from "../sandbox/real/apps";
import { tool } from "../sandbox/tools";
import { underRequests, useRealSandbox } from "./support";

const README = readFileSync(join(CHECKOUT, "examples/shop/README.md"), "utf8");
const BLOCKS = [...README.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, code]) => code);

const sandbox = useRealSandbox();
let app: Project;

/** The README's block that has this text. */
function block(text: string): string {
  const found = BLOCKS.find((each) => each.includes(text));
  if (!found) throw new Error(`No block of the README has: ${text}`);
  return found;
}

const sh = async (commands: string, cwd = app.folder) =>
  (await run("bash", ["-e", "-c", commands], { cwd, env: app.env })).output;
const paste = (text: string) => sh(block(text));

/** What `npm run new` makes, but for the install. The sandbox has the packages. */
async function newProject(name: string, config: string) {
  const PATH = dirname(await tool("kubectl")) + delimiter + sandbox.env.PATH;
  const env = { ...sandbox.env, PATH, PULUMI_SKIP_CONFIRMATIONS: "true" };
  const project = new Project(join(sandbox.folder, "projects", name), env);
  await project.pulumi("new", join(CHECKOUT, "template"), "--generate-only", "--offline", "--yes");
  await project.pulumi("stack", "init", "dev");
  await project.pulumi("config", "set-all", "--plaintext", config);
  return project;
}

beforeAll(async () => {
  await newProject("shop-platform", "loadBalancer=true");
  app = await newProject("shop-app", "stepSeconds=5");
  const clone = join(sandbox.folder, "projects/clone");
  cpSync(join(CHECKOUT, "examples/shop"), join(clone, "examples/shop"), { recursive: true });
  await sh(block("npm run new").replace(/^npm run new .*/gm, ""), clone);
  const bin = join(app.folder, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "knative-stack"), `#!/bin/sh\nexec node "${CHECKOUT}/dist/cli/main.js" "$@"\n`, {
    mode: 0o755,
  });
});

it("answers at the shop's domain, and keeps the secret out of the Service", async () => {
  await paste("cd ../shop-platform");
  // Serving would ask each image's registry for a digest, and the sandbox has no route there.
  const data = { "registries-skipping-tag-resolving": "ghcr.io,gcr.io" };
  await sandbox.api.patch("ConfigMap", "knative-serving/config-deployment", { data });

  const output = await paste("cd ../shop-app");

  expect(output).toMatch(/^Hello shopper!$/m);
  expect(Object.keys(CHECKS).filter((id) => output.includes(`[${id}]`))).toEqual([]);
  const { spec } = await sandbox.api.call("GET", "/apis/serving.knative.dev/v1/namespaces/shop/services/web");
  expect(spec.template.spec.containers[0].env).toContainEqual({ name: "SESSION_KEY", valueFrom: expect.anything() });
});

it("takes a second release through the canary's steps, and loses no request", async () => {
  // This update also prepares the last test: the sandbox has no busybox, and a test cannot wait for the night.
  await sh(`pulumi config set-all --plaintext reportImage=${APP_IMAGE} --plaintext 'reportSchedule=*/20 * * * * *'`);
  const { address } = await app.outputs();
  const request = () => call(`http://${address}`, { headers: { host: "shop.example.com" } });
  const shares = new Set<number>();
  const stopWatching = sandbox.api.watchPath("/apis/serving.knative.dev/v1/namespaces/shop/routes", (_, { status }) => {
    for (const { revisionName, percent } of status?.traffic ?? [])
      if (revisionName === "web-00002" && percent) shares.add(percent);
  });
  // A verdict needs 100 requests to the new revision, which these short steps get only at three times the usual rate.
  const threeRequests = async () => {
    const answers = await Promise.all([request(), request(), request()]);
    return answers.find(({ status }) => status !== 200) ?? answers[0];
  };

  const { result, lost } = await underRequests(threeRequests, () => paste("config set greeting")).finally(stopWatching);

  expect(lost).toEqual([]);
  expect([...shares]).toEqual([10, 25, 50, 100]);
  expect(result).toMatch(/^web-00002 .* 100% .* verified/m);
  expect((await request()).body).toBe("Hello friend!\n");
});

it("delivers an order", async () => {
  expect(await paste("--type order.placed")).toMatch(/^ +type: order.placed$[^]*"sku": "tea"/m);
});

it("hands an event that fails to the dead-letter sink", async () => {
  const output = await paste("--type stock.changed");

  expect(output).toMatch(/^ +type: stock.changed$[^]*"sku": "tea"/m);
  expect(output).not.toContain("type: order.placed");
});

it("runs the job on its schedule, and for an event that is sent by hand", async () => {
  const jobs = () => sandbox.api.list("Job", "shop");
  await until("a scheduled Job to succeed", async () => (await jobs()).some(({ status }) => status.succeeded));
  // A Job of the first update would never end here. There is one only if that update ran at 03:00.
  for (const { metadata, spec } of await jobs())
    if (spec.template.spec.containers[0].image !== APP_IMAGE) await sandbox.api.delete("Job", `shop/${metadata.name}`);

  expect(await paste("send jobsink/report")).toMatch(/accepted the event with HTTP 202[^]*condition met/);
});
