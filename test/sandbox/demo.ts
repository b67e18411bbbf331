// npm run demo [-- --keep]: a real `pulumi up` of this repository's project, in the sandbox.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { shellWord } from "../../src/plan/live/situation";
import { startSandbox } from ".";
import { succeeded } from "./processes";
import { UP } from "./project";
import { MissingPrerequisite } from "./tools";

async function main() {
  const { keep } = parseArgs({ options: { keep: { type: "boolean" } } }).values;
  // Exiting closes the pipes that every child process is tied to, and removes the sandbox's folder.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

  console.log("Starting etcd, kube-apiserver and kube-controller-manager on loopback...");
  const sandbox = await startSandbox();
  const project = await sandbox.project("demo", (blank) => blank.asRootProject());
  succeeded("pulumi up", await project.start(UP, { onOutput: (text) => process.stdout.write(text) }).ended);

  console.log("Installed workloads:");
  for (const kind of ["Deployment", "StatefulSet"]) {
    for (const { metadata, spec, status } of await sandbox.api.list(kind)) {
      console.log(
        `  ${metadata.namespace.padEnd(18)} ${metadata.name.padEnd(26)} ${status.readyReplicas ?? 0}/${spec.replicas}`,
      );
    }
  }
  console.log("\nThe API server, Pulumi and the Knative Operator are real. The pods are simulated:");
  console.log("they report ready, but no container runs, so this cluster serves no traffic.");
  if (!keep) return sandbox.stop();

  const script = join(sandbox.folder, "env.sh");
  const { HOME, USER, TMPDIR, ...shared } = sandbox.env;
  writeFileSync(
    script,
    Object.entries(shared)
      .map(([name, value]) => `export ${name}=${shellWord(value)}\n`)
      .join(""),
  );
  console.log(`\nThe sandbox runs until Ctrl-C. In another terminal:\n  . ${script}\n  kubectl get knativeserving -A`);
  console.log(`  cd ${project.folder} && pulumi config set --path serving.replicas 2 && pulumi up`);
}

main().catch((error) => {
  console.error(error instanceof MissingPrerequisite ? error.message : error);
  process.exit(1);
});
