// The Deployments that Serving runs for users' revisions.
import { apiPath, type ClusterClient } from "./client";
import { healthOf, type Workload } from "./workloads";

type Revision = Workload & { spec?: { template: { spec: { volumes?: { secret?: { secretName?: string } }[] } } } };

/** The Secret that Serving mounts into a revision's pods while internal TLS is on. */
const CERTIFICATE = "serving-certs";

/** The revisions that run pods from before internal TLS was turned on, or off, as `namespace/name`. */
export async function readRevisionsBehind(client: ClusterClient, tls: boolean): Promise<string[]> {
  const path = `${apiPath("apps/v1", "deployments")}?labelSelector=serving.knative.dev%2Frevision`;
  const isBehind = (deployment: Revision): boolean => {
    const mounted = deployment.spec?.template.spec.volumes?.some(({ secret }) => secret?.secretName === CERTIFICATE);
    return Boolean(mounted) !== tls || !healthOf("Deployment", deployment).done;
  };
  return (await client.list<Revision>(path))
    .filter((deployment) => deployment.status?.availableReplicas && isBehind(deployment))
    .map(({ metadata }) => `${metadata.namespace}/${metadata.labels?.["serving.knative.dev/revision"]}`);
}
