// Finds the Operator and its custom resources, whoever made them.
import { type Part, PARTS } from "../../catalog/types";
import { DEPLOYMENT, VERSION_LABEL } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import type { WorkloadHealth } from "../../kube/health";
import { isOwnedBy, liveObject } from "../../kube/objects";
import type { Condition, Deployment, KubeObject } from "../../kube/types";
import { readWorkloads } from "../../kube/workloads";
import type { ClusterFacts, LiveOperator, LiveResource } from "../model/facts";
import { API_VERSION, KINDS, OPERATOR, type Spec } from "../model/spec";
import type { PartPlan } from "../plan/part";

/** A KnativeServing or KnativeEventing. */
type Resource = KubeObject<
  Spec,
  { version?: string; observedGeneration?: number; manifests?: string[]; conditions?: Condition[] }
>;

const RESOURCES = { serving: "knativeservings", eventing: "knativeeventings" };

/** A Deployment that shows that Serving or Eventing is installed: each always has it, and little else uses its name. */
const TELLTALES = { serving: "activator", eventing: "eventing-controller" } as const;

function liveResource(part: Part, resource: Resource): LiveResource {
  const { metadata, spec = {}, status = {} } = resource;
  const generation = metadata.generation ?? 0;
  const ready = status.conditions?.find(({ type }) => type === "Ready");
  return {
    ...liveObject({ apiVersion: API_VERSION, kind: KINDS[part] }, resource),
    part,
    namespace: String(metadata.namespace),
    uid: metadata.uid,
    generation,
    spec,
    version: status.version || undefined,
    observed: (status.observedGeneration ?? 0) >= generation,
    ready: ready?.status === "True",
    message: ready?.message,
    manifests: status.manifests ?? [],
    status,
  };
}

/** Every KnativeServing and KnativeEventing, in all namespaces. */
export async function readResources(client: ClusterClient): Promise<LiveResource[]> {
  const lists = PARTS.map(async (part) =>
    (await client.list<Resource>(apiPath(API_VERSION, RESOURCES[part]))).map((item) => liveResource(part, item)),
  );
  return (await Promise.all(lists)).flat();
}

export async function readResource(client: ClusterClient, planned: PartPlan): Promise<LiveResource | undefined> {
  const { part, namespace, name } = planned;
  const resource = await client.get<Resource>(apiPath(API_VERSION, RESOURCES[part], namespace, name));
  return resource && liveResource(part, resource);
}

function deploymentsNamed(client: ClusterClient, name: string): Promise<Deployment[]> {
  return client.list(`${apiPath("apps/v1", "deployments")}?fieldSelector=metadata.name%3D${name}`);
}

export async function readOperators(client: ClusterClient): Promise<LiveOperator[]> {
  return (await deploymentsNamed(client, OPERATOR)).map((deployment) => ({
    ...liveObject(DEPLOYMENT, deployment),
    version: /^v?(1\.\d+\.\d+)/.exec(deployment.metadata.labels?.[VERSION_LABEL] ?? "")?.[1],
    image: deployment.spec?.template?.spec?.containers?.[0]?.image,
  }));
}

/** Knative that was applied from plain manifests. */
export async function readUnmanaged(client: ClusterClient): Promise<ClusterFacts["unmanaged"]> {
  const lists = PARTS.map(async (part) =>
    (await deploymentsNamed(client, TELLTALES[part]))
      .filter(isLabelledAs(part))
      .filter(({ metadata }) => !metadata.ownerReferences?.some(({ kind }) => kind === KINDS[part]))
      .map(({ metadata }) => ({
        part,
        namespace: String(metadata.namespace),
        version: metadata.labels?.[VERSION_LABEL],
      })),
  );
  return (await Promise.all(lists)).flat();
}

export function isLabelledAs(part: Part): (object: KubeObject) => boolean {
  return ({ metadata: { labels = {} } }) =>
    labels["app.kubernetes.io/name"] === `knative-${part}` || `${part}.knative.dev/release` in labels;
}

/** The workloads that the Operator made for a custom resource. */
export function readOwnedWorkloads(client: ClusterClient, resource: LiveResource): Promise<WorkloadHealth[]> {
  return readWorkloads(client, resource.namespace, isOwnedBy(resource));
}
