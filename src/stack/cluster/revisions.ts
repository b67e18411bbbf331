// What carries requests to users' revisions: their Deployments, and the activators that their routes lead to.
import { apiPath, type ClusterClient } from "../../kube/client";
import { healthOf } from "../../kube/health";
import type { Deployment, EndpointSlice, Pod } from "../../kube/types";

const REVISION = "serving.knative.dev/revision";

/** The Secret that Serving mounts into a revision's pods while internal TLS is on. */
const CERTIFICATE = "serving-certs";

/** The revisions whose requests still pass a pod from before internal TLS was turned on, or off, as `namespace/name`. */
export async function readRevisionsBehind(
  client: ClusterClient,
  servingNamespace: string,
  tls: boolean,
): Promise<string[]> {
  const ofRevisions = `?labelSelector=${encodeURIComponent(REVISION)}`;
  const [deployments, slices, activators] = await Promise.all([
    client.list<Deployment>(apiPath("apps/v1", "deployments") + ofRevisions),
    client.list<EndpointSlice>(apiPath("discovery.k8s.io/v1", "endpointslices") + ofRevisions),
    client.list<Pod>(`${apiPath("v1", "pods", servingNamespace)}?labelSelector=app%3Dactivator`),
  ]);
  const hasOldPods = (deployment: Deployment): boolean => {
    const volumes = deployment.spec?.template?.spec?.volumes ?? [];
    const mounted = volumes.some(({ secret }) => secret?.secretName === CERTIFICATE);
    return mounted !== tls || !healthOf("Deployment", deployment).done;
  };
  // Serving's controller copies the activators' addresses to each revision. The controller restarts in the same update.
  // Until its new pod is elected leader, requests go on to an old activator, which drains and cannot reach the new pods.
  const leaving = activators.filter(({ metadata }) => metadata.deletionTimestamp).map(({ status }) => status?.podIP);
  const leadsToOldActivator = ({ endpoints }: EndpointSlice): boolean =>
    (endpoints ?? []).some(
      ({ addresses, conditions }) => conditions?.ready !== false && leaving.includes(addresses?.[0]),
    );
  const behind = [
    ...deployments.filter((deployment) => deployment.status?.availableReplicas && hasOldPods(deployment)),
    ...slices.filter(leadsToOldActivator),
  ];
  return [...new Set(behind.map(({ metadata }) => `${metadata.namespace}/${metadata.labels?.[REVISION]}`))];
}
