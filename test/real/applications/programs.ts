// Ordinary programs, which no guard and no dry run may refuse.
import { expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { receivedEvents, sendEvent } from "../../sandbox/real/apps";
import { apps } from "./knative";

it("previews a Service whose ServiceAccount the same update makes, and refuses one that nothing makes", async (test) => {
  const { project, write, request } = await apps("account", test);
  const account = `const account = new k8s.core.v1.ServiceAccount("web", { metadata: { ...here, name: "web" } });`;
  const service = (name: string) => `new KnativeService("web", { ...app, serviceAccountName: ${name} });`;

  expect(await write(account + service(`"wbe"`)).fails("preview")).toMatch(
    /needs ServiceAccount account\/wbe, .*\[prerequisite\]/,
  );
  await write(account + service("account.metadata.name")).pulumi("up", "--yes");

  expect((await request("web")).status).toBe(200);
  expect((await project.preview()).changes).toEqual([]);
});

it("keeps to an update plan with files and secrets, in a first deploy and in a first edit", async (test) => {
  const { project, write, request } = await apps("planned", test);
  const upByPlan = async (word: string, scale: string) => {
    write(`const env = [{ name: "KEY", value: pulumi.secret("${word}") }];
      new KnativeService("web", { ...app, env, files: { "/etc/word": "${word}" }, scale: ${scale} });`);
    await project.pulumi("preview", "--save-plan", "plan.json");
    await project.up("--plan", "plan.json");
    return (await request("web", "/file/etc/word")).body;
  };

  expect(await upByPlan("first", "{ min: 2, max: 3 }")).toBe("first");
  expect(await upByPlan("second", "{ max: 1 }")).toBe("second");
});

it("shows no change for a field that a transform adds, and a new revision for a first edit that only removes one", async (test) => {
  const { project, write } = await apps("removal", test);
  const program = (scale: string) =>
    write(`const labelled = ({ type, props, opts }) =>
        type.endsWith(":Service") ? { props: { ...props, metadata: { ...props.metadata, labels: { by: "transform" } } }, opts } : undefined;
      const web = new KnativeService("web", { ...app, scale: ${scale} }, { transforms: [labelled] });
      new k8s.core.v1.ConfigMap("revision", { metadata: here, data: { revision: web.revision } });`);
  await program("{ max: 3 }").up();

  expect((await project.preview()).changes).toEqual([]);
  expect((await program("undefined").preview()).changes).toEqual(
    expect.arrayContaining(["update web-service", "replace revision"]),
  );
});

it("promotes a canary while the auto-named ConfigMap of the revisions is edited", async (test) => {
  const { write, request } = await apps("promoted", test);
  const program = (word: string, more = "") =>
    write(`const config = new k8s.core.v1.ConfigMap("config", { metadata: here, data: { WORD: "${word}" } });
      new KnativeService("web", { ...app, envFrom: [{ configMapRef: { name: config.metadata.name } }], ${more} });`);
  await program("one").up();
  await program("one", `args: ["next"], canary: { percent: 10 }`).up();

  expect(await program("two", `args: ["next"], canary: { percent: 10 }`).fails("preview")).toContain("[in-use]");
  await program("two", `args: ["next"]`).pulumi("up", "--yes");

  expect((await request("web", "/env/WORD")).body).toBe("two");
});

it("corrects the class of a Broker that never was ready, and points a Trigger at a Service whose failed canary was aborted", async (test) => {
  const { write, get } = await apps("mended", test);
  const program = (broker: string, web: string, subscriber = `"http://elsewhere.test"`) =>
    write(`const web = new KnativeService("web", { ...app, scale: { min: 1 }, ${web} });
      new KnativeTrigger("all", { broker: new KnativeBroker("events", { ...here, ${broker} }), subscriber: ${subscriber} });`);
  const crashing = `env: [{ name: "LAST_WORDS", value: "the canary" }]`;

  expect(await program(`brokerClass: "Nobody", readyTimeoutSeconds: 8`, "").upFails()).toContain(
    'no controller of the class "Nobody"',
  );
  await program(`brokerClass: "MTChannelBasedBroker"`, "").pulumi("up", "--yes");
  expect(await program(`brokerClass: "Nobody"`, "").fails("preview")).toContain("[immutable-field]");

  expect(await program("", `${crashing}, canary: { percent: 10 }, readyTimeoutSeconds: 10`).upFails()).toContain(
    "cannot use the canary",
  );
  await program("", `${crashing}, canary: { percent: 0 }`, "web").up();

  const id = await sendEvent((await get("Broker", "events")).status.address.url, "any");
  await until("the event", async () => (await receivedEvents("http://web.mended.svc.cluster.local")).includes(id));
});
