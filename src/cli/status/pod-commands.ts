// Where a pod is at fault, the kubectl command that tells more.
import { POD_FAULTS } from "../../apps/shared/readiness";
import type { Pending } from "../../kube/health";
import { clusterFlags, type ClusterOptions, commandLine } from "../live";

const LOG_LINES = 100;

/** The faults of a pod in which no container has run, so that there is no log. */
const NEVER_STARTED = /^(Unschedulable|FailedMount|FailedCreatePodSandBox)/;

type Finding = Pick<Pending, "what" | "detail" | "crashing">;

/** For a finding about a revision or a workload, such as `Deployment feed`. Any other finding stays as it is. */
export function withPodCommand<T extends Finding>(found: T, namespace: string | undefined, options: ClusterOptions): T {
  // A diagnosis that holds back a container's output ends in such a command already.
  if (/See: kubectl logs [^\n]*$/.test(found.detail))
    return { ...found, detail: [found.detail, ...clusterFlags(options)].join(" ") };
  const command = commandFor(found, String(namespace));
  if (!command) return found;
  return { ...found, detail: `${found.detail.replace(/\.$/, "")}. See: ${commandLine(command, options)}` };
}

function commandFor({ what, detail, crashing }: Finding, namespace: string): string[] | undefined {
  const [, kind, name] = /^(Revision|Deployment|StatefulSet|Job) (\S+)$/.exec(what) ?? [];
  if (!kind || !name) return undefined;
  const selector = ["-l", `${kind === "Job" ? "job-name" : "serving.knative.dev/revision"}=${name}`];
  const hasSelector = kind === "Revision" || kind === "Job";
  // Given the start of a name, `kubectl describe` shows each pod that has it.
  if (POD_FAULTS.test(detail) || NEVER_STARTED.test(detail))
    return ["kubectl", "describe", "pods", "-n", namespace, ...(hasSelector ? selector : [name])];
  const pods = hasSelector ? selector : [`${kind.toLowerCase()}/${name}`];
  const logs = ["kubectl", "logs", "-n", namespace, ...pods, "--tail", String(LOG_LINES)];
  if (crashing) return [...logs, "--previous"];
  return kind === "Job" || /^ExitCode|\bprobe\b/i.test(detail) ? logs : undefined;
}
