// What runs, as the output `imageDigest` and `status NAME` tell it.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it, type TestContext } from "vitest";
import { until } from "../../sandbox/processes";
import { NODE_IP } from "../../sandbox/real/network";
import { apps, sandbox, withoutRevisions } from "./knative";

const digestOf = (digit: string) => `sha256:${digit.repeat(64)}`;

/** All of a registry that Serving needs: each tag has the digest that was pushed last. The sandbox runs its app for `repository`. */
async function startRegistry({ onTestFinished }: TestContext) {
  let pushed = digestOf("a");
  const server = createServer((_, response) => {
    const type = "application/vnd.oci.image.manifest.v1+json";
    response.writeHead(200, { "content-type": type, "content-length": 2, "docker-content-digest": pushed }).end("{}");
  });
  await once(server.listen(0, NODE_IP), "listening");
  onTestFinished(() => void server.close());
  const repository = `${NODE_IP}:${(server.address() as AddressInfo).port}/dev.local/app`;
  return { repository, push: (digest: string) => (pushed = digest) };
}

it("tells the digest that runs, and every revision with what keeps it from starting", async (test) => {
  const { project, write, command, get, useFormat } = await apps("digests", test);
  const { repository, push } = await startRegistry(test);
  const program = (args: string) =>
    write(`const web = new KnativeService("web", { ...app, ${args} });
      if (web.imageDigest) new k8s.core.v1.ConfigMap("runs", { metadata: here, data: { digest: web.imageDigest.apply(String) } });
      exports.digest = web.imageDigest;`);
  await sandbox.api.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "old", namespace: "digests" } });
  const toWorkingTree = await useFormat(3);
  await program(`envFrom: [{ configMapRef: { name: "old" } }]`).up();
  toWorkingTree();

  // Serving resolves no tag under dev.local.
  await project.up();
  expect((await get("Service", "web")).status.latestCreatedRevisionName).toBe("web-00001");
  expect(await project.outputs()).toEqual({});
  expect((await project.preview()).changes).toEqual([]);

  expect((await program(`image: "${repository}:v1"`).preview()).changes).toContain("replace runs");
  await project.up();
  expect(await project.outputs()).toEqual({ digest: `${repository}@${digestOf("a")}` });
  push(digestOf("b"));
  expect((await project.preview()).changes).toEqual([]);

  await program(`image: pulumi.secret("${repository}:v1")`).up();
  expect((await project.pulumi("stack", "output")).stdout).toMatch(/digest +\[secret\]/);
  expect((await command("status", "web", "-n", "digests")).stdout).toMatch(/web-00002 .* \[secret\] +- /);
  await program(`image: "${repository}:v1"`).up();

  project.file("narrow", await withoutRevisions("digests"));
  const env = { ...project.env, KUBECONFIG: join(project.folder, "narrow") };
  const narrow = await project.start(["up", "--yes"], { env }).ended;
  expect(narrow).toMatchObject({ code: 0, output: expect.stringContaining("the output imageDigest has no value") });
  expect((await get("Service", "web")).status.latestCreatedRevisionName).toBe("web-00002");

  // By hand: a revision that crashes, the traffic on the one before, and the first one without its ConfigMap.
  const containers = [{ image: "dev.local/app", env: [{ name: "LAST_WORDS", value: "the hot fix" }] }];
  const traffic = [{ revisionName: "web-00002", percent: 100, tag: "safe" }];
  await sandbox.api.call(
    "PATCH",
    "/apis/serving.knative.dev/v1/namespaces/digests/services/web",
    { spec: { template: { spec: { containers } }, traffic } },
    "application/merge-patch+json",
  );
  await sandbox.api.delete("ConfigMap", "digests/old");
  const status = (...flags: string[]) => command("status", "web", "-n", "digests", ...flags);
  await until("the crash to show", async () => /web-00003 .*the hot fix/.test((await status()).stdout));

  const { code, stdout } = await status("--timeout", "30s");
  expect(code, stdout).toBe(0);
  expect(stdout.replace(/ {2,}/g, " | ").split("\n").slice(4, 7)).toEqual([
    expect.stringMatching(/^web-00003 \| \d+[sm] \| 0% \| - \| dev.local\/app \| - \| .* \| no \| - \| -$/),
    expect.stringMatching(/^web-00002 \| \d+[sm] \| 100% \| safe \| \S+:v1 \| a{12} \| .* \| yes \| - \| -$/),
    expect.stringMatching(/^web-00001 .* \| no \| - \| -$/),
  ]);
  expect(stdout).toMatch(/web-00001 +it needs ConfigMap old, which does not exist/);
  expect(stdout).toContain("knative-stack resume web -n digests");
});
