// The pods of a revision, and the ports on which they are asked.
import type { ObjectRef } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { hasCondition } from "../../../kube/objects";
import type { Pod } from "../../../kube/types";
import { QUEUE_PROXY } from "../validation/containers";

/** The queue-proxy's port for the app's requests, and its port for their metrics. */
const PORTS = {
  requests: { name: "queue-port", usual: 8012 },
  metrics: { name: "http-usermetric", usual: 9091 },
};

export function podsOf(
  client: ClusterClient,
  { name, namespace }: Pick<ObjectRef, "name" | "namespace">,
): Promise<Pod[]> {
  const selector = encodeURIComponent(`serving.knative.dev/revision=${name}`);
  return client.list<Pod>(`${apiPath("v1", "pods", namespace)}?labelSelector=${selector}`);
}

export function isServing({ metadata, status }: Pod): boolean {
  return !metadata.deletionTimestamp && hasCondition(status, "Ready");
}

export function portOf({ spec }: Pod, purpose: keyof typeof PORTS): number {
  const { name, usual } = PORTS[purpose];
  const ports = spec?.containers?.find((container) => container.name === QUEUE_PROXY)?.ports;
  return ports?.find((port) => port.name === name)?.containerPort ?? usual;
}

export function restartsOf({ status }: Pod, container: string | undefined): number {
  return status?.containerStatuses?.find(({ name }) => name === container)?.restartCount ?? 0;
}
