// `status`: one read of a cluster, or as many as it takes.
import { poll } from "../../core/poll";
import { UserError } from "../../core/problems";
import { namespaceName } from "../../core/shapes";
import { listed, quote } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { asClusterError, asForbidden, ClusterError, FORBIDDEN } from "../../kube/errors";
import { contextNamespace } from "../../kube/kubeconfig";
import { readKubernetesVersion } from "../../stack/cluster/read-facts";
import { EXIT_CODES } from "../exit-codes";
import { diagramOf } from "../flow/diagram";
import { type ClusterOptions, connect } from "../live";
import { explainUnreadable, type Format, print, tell } from "../output";
import { readApplications, type Selection } from "./applications";
import { progressOf, statusBlocks, statusData } from "./format";
import { parseName } from "./named";
import { readStatus, stateOfInstall, type Status } from "./read";

const UNOBSERVED_MS = 3_000;
const UNOBSERVED_PAUSE_MS = 300;

export interface StatusOptions extends ClusterOptions {
  output: Format | "mermaid";
  namespace?: string;
  allNamespaces?: boolean;
  wait?: boolean;
  /** In seconds. */
  timeout: number;
}

export async function runStatus(name: string | undefined, options: StatusOptions): Promise<number> {
  const { output, namespace, allNamespaces, kubeconfig, context } = options;
  const only = name === undefined ? undefined : parseName(name);
  const hasApplications = only !== undefined || namespace !== undefined || allNamespaces;
  if (only && allNamespaces)
    throw new UserError({ cause: "a name is of one namespace", fix: "Use -n in place of -A, or leave the name out." });
  if (output === "mermaid" && !hasApplications)
    throw new UserError({ cause: "a diagram is of applications", fix: "Add --namespace or --all-namespaces." });
  if (namespace !== undefined && !namespaceName.safeParse(namespace).success)
    throw new UserError({
      path: "--namespace",
      cause: `${quote(namespace)} is no namespace's name`,
      fix: "Correct it, or use -A.",
    });
  try {
    const client = connect(options);
    const usual = only && (contextNamespace({ file: kubeconfig, context }) ?? "default");
    const selection = { kubeconfig, context, only, namespace: namespace ?? usual };
    const read = hasApplications ? withApplications(client, selection) : () => readObserved(client, options);
    const status = await watch(read, options.wait ? options.timeout : 0);
    if (output === "mermaid")
      process.stdout.write(`${diagramOf(status.applications?.flatMap(({ routes }) => routes) ?? [])}\n`);
    else await print(output, statusData(status), () => statusBlocks(status, selection));
    if (status.reason) tell(`error: ${status.reason}`);
    return EXIT_CODES[status.state].code;
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    tell(`error: ${explainUnreadable(error.message)}`);
    const result = { state: "unreachable", reason: error.message };
    if (output === "json" || output === "yaml") await print(output, result, () => []);
    return EXIT_CODES.unreachable.code;
  }
}

/**
 * Reads the install and the applications. Whoever deploys applications may lack the right to read the install, which is
 * then left out.
 */
function withApplications(client: ClusterClient, selection: Selection): () => Promise<Status> {
  const { namespace, only } = selection;
  let said = "";
  return async () => {
    const reading = readObserved(client, selection).catch(asForbidden);
    // A failure of this read is thrown below, once.
    const parts = reading.then((found) => (found === FORBIDDEN ? undefined : found.parts)).catch(() => undefined);
    const [install, { applications, forbidden, advice }] = await Promise.all([
      reading,
      readApplications(client, selection, parts),
    ]);
    const unread = listed([...(install === FORBIDDEN ? ["Knative's own install"] : []), ...forbidden.sort()]);
    if (unread !== said) tell(`note: you may not read ${unread}, which is left out. A fault there goes unnoticed.`);
    said = unread;
    const status =
      install === FORBIDDEN
        ? { server: client.server, kubernetesVersion: await readKubernetesVersion(client), parts: [] }
        : install;
    const isUnhealthy = [...status.parts, ...applications].some(({ ready }) => !ready);
    // A namespace without applications may be misspelt, and must not pass for a healthy one.
    const isAbsent =
      applications.length === 0 && (namespace !== undefined || stateOfInstall(status.parts) === "not-installed");
    const state = isUnhealthy ? "unhealthy" : isAbsent ? "not-installed" : "healthy";
    const reason = advice && `there is no application ${quote(only?.text)} in the namespace ${namespace}. ${advice}`;
    return { ...status, state, reason, applications };
  };
}

/** Reads until all is healthy. Gives the first healthy status, or the status at the deadline. */
async function watch(read: () => Promise<Status>, seconds: number): Promise<Status> {
  const start = Date.now();
  let said = "";
  const last = await poll(() => read().catch(asClusterError), {
    until: (status) => (status instanceof ClusterError ? !status.passing : status.state === "healthy"),
    timeoutMs: 1000 * seconds,
    meanwhile(status) {
      const progress = status instanceof ClusterError ? status.message : progressOf(status);
      if (progress !== said) tell(`Waiting (${Math.round((Date.now() - start) / 1000)}s): ${progress}`);
      said = progress;
    },
  });
  if (last instanceof ClusterError) throw last;
  return last;
}

/**
 * Between a change to a workload and Kubernetes' first look at it, nothing tells whether pods will be replaced.
 * Just after an install, the Operator changes an annotation of its workloads, which replaces no pod. So while Kubernetes
 * has not seen a change, this reads the status again, for a few seconds.
 */
function readObserved(client: ClusterClient, options: ClusterOptions): Promise<Status> {
  return poll(() => readStatus(client, options), {
    until: ({ parts }) => !parts.some(({ workloads }) => workloads.some(({ unobserved }) => unobserved)),
    timeoutMs: UNOBSERVED_MS,
    pauseMs: () => UNOBSERVED_PAUSE_MS,
  });
}
