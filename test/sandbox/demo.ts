// npm run demo [-- --keep]: a real `pulumi up` of Knative and an app, and then a request and an event.
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { shellWord } from "../../src/core/text";
import type { Sandbox } from "./base";
import { exitWithError } from "./machine";
import { succeeded, until } from "./processes";
import { type Project, UP } from "./project";
import { startRealSandbox } from "./real";
import { APP_IMAGE, call, receivedEvents, sendEvent } from "./real/apps";
import { continueIsolated, installForRealPods, joinCommand, whyNoNamespaces } from "./real/isolation";
import { TRAEFIK, withTraefik } from "./real/prerequisites";
import { startSimulatedSandbox } from "./simulated";
import { tool } from "./tools";

interface Demo {
  sandbox: Sandbox;
  project: Project;
  /** What runs a command where the sandbox is. */
  enter: string;
  suggestions: string[];
}

function steps(count: number) {
  let step = 0;
  return (title: string) => console.log(`\n[${++step}/${count}] ${title}`);
}

/** Knative from the stack config, as in this repository's own project, and an app that listens to a Broker. */
const PROGRAM = `
  const knative = new KnativeStack("knative", require("knative-stack/dist/stack/install/config").argsFromConfig());

  // The app keeps its events in memory, so it must not scale to zero before it is asked for them.
  const hello = new KnativeService("hello", { image: "${APP_IMAGE}", scale: { min: 1 } }, { dependsOn: [knative] });
  const broker = new KnativeBroker("events", {}, { dependsOn: [knative] });
  new KnativeTrigger("greetings", { broker, filter: { type: "greeting" }, subscriber: hello });

  exports.url = hello.url;
  exports.brokerUrl = broker.url;`;

async function up(project: Project, serving: Record<string, string> = {}) {
  const config = Object.entries(serving).map(([key, value]) => `--config=serving.${key}=${value}`);
  const update = project.start([...UP, "--config-path", ...config], { onOutput: (text) => process.stdout.write(text) });
  succeeded("pulumi up", await update.ended);
}

async function realDemo(): Promise<Demo> {
  const step = steps(4);
  step("Starting a cluster in namespaces of its own, with no route out. The demo takes about a minute from here.");
  const sandbox = await startRealSandbox();

  step("Installing Knative, a Service, a Broker and a Trigger with one `pulumi up`");
  const project = (await sandbox.project("demo")).program(PROGRAM);
  await withTraefik(sandbox.api, up(project, { ...TRAEFIK, domain: "apps.test" }));
  const { url, brokerUrl } = await project.outputs();

  step("Calling the Service at its `url`, behind Traefik");
  // Traefik reports a route ready a moment before it serves it.
  await until("an answer", async () => (await call(url)).status === 200, 30).catch(() => undefined);
  const { status, body } = await call(url);
  console.log(`GET ${url} ${status}\n${body.trim()}`);
  if (status !== 200) throw new Error("The app did not answer.");

  step("Sending it an event through the Broker and the Trigger");
  const id = await sendEvent(brokerUrl, "greeting");
  await until(`the event ${id}`, async () => (await receivedEvents(url)).includes(id), 30);
  console.log(`event ${id} delivered`);

  console.log("\nKubernetes' control plane, Pulumi, Knative's programs and Traefik are real; no image is pulled.");
  console.log("Kourier, the default ingress, needs Envoy: in the sandbox its gateway is a stand-in, not used here.");
  return { sandbox, project, enter: `${joinCommand()} `, suggestions: [`curl ${url}`, "kubectl get ksvc"] };
}

async function simulatedDemo(missing: string): Promise<Demo> {
  console.log(`Knative's programs cannot run on this machine, so its pods will be simulated.\n${missing}`);
  const step = steps(2);
  const sandbox = await startSimulatedSandbox();
  step("Installing Knative with `pulumi up`, on a control plane on loopback");
  const project = await sandbox.project("demo", (blank) => blank.asRootProject());
  await up(project);

  step("Listing its workloads");
  const workloads = [...(await sandbox.api.list("Deployment")), ...(await sandbox.api.list("StatefulSet"))];
  for (const { metadata, spec, status } of workloads) {
    const ready = `${status.readyReplicas ?? 0}/${spec.replicas}`;
    console.log(`  ${metadata.namespace.padEnd(18)} ${metadata.name.padEnd(26)} ${ready}`);
  }
  console.log("\nThe API server, Pulumi and the Knative Operator are real. The other pods only report ready, so no");
  console.log(`request or event was sent. ${missing}`);
  return { sandbox, project, enter: "", suggestions: ["kubectl get knativeserving -A"] };
}

async function offerShell({ sandbox, project, enter, suggestions }: Demo) {
  const env = { ...sandbox.env, PATH: [dirname(await tool("kubectl")), sandbox.env.PATH].join(delimiter) };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  const shell = join(sandbox.folder, "shell");
  // The sandbox's own HOME has no profile, which could point kubectl or pulumi somewhere else.
  const command = `env -i -C ${shellWord(project.folder)} TERM="$TERM" ${variables.join(" ")} bash --noprofile --norc`;
  writeFileSync(shell, `#!/bin/sh\nexec ${enter}${command} "$@"\n`, { mode: 0o700 });
  console.log(
    `\nThe sandbox runs until Ctrl-C. For a shell in it, run this in another terminal:\n  ${shellWord(shell)}`,
  );
  const tries = [...suggestions, "pulumi config set --path serving.replicas 2 && pulumi up"];
  console.log(`There, try:\n${tries.map((line) => `  ${line}`).join("\n")}`);
}

async function main() {
  const { keep } = parseArgs({ options: { keep: { type: "boolean" } } }).values;
  await installForRealPods();
  const missing = whyNoNamespaces();
  if (!missing) await continueIsolated();
  // Exiting closes the pipes that every child process is tied to, and removes the sandbox's folder.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

  const demo = await (missing ? simulatedDemo(missing) : realDemo());
  await (keep ? offerShell(demo) : demo.sandbox.stop());
}

main().catch(exitWithError);
