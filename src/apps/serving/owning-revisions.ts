// Reads the revisions of a Service that come to own the pod's contents.
import type { ObjectRef } from "../../core/objects";
import { poll } from "../../core/poll";
import { apiPath, type ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/types";
import type { KindPlan, RevisionReader } from "../shared/kind";
import type { LiveService, Revision } from "./types";

const UNCHECKED = "which revision uses the files and secrets, so these stay for as long as their Service";

export async function readRevisions(
  client: ClusterClient,
  { apiVersion, name, namespace }: ObjectRef,
): ReturnType<NonNullable<KindPlan["readRevisions"]>> {
  const selector = encodeURIComponent(`serving.knative.dev/service=${name}`);
  const revisions = await client
    .list<Revision>(`${apiPath(apiVersion, "revisions", namespace)}?labelSelector=${selector}`)
    .catch(client.unlessForbidden(UNCHECKED));
  if (revisions === FORBIDDEN) return FORBIDDEN;
  return revisions.map(({ metadata, spec }) => ({
    asOwner: { apiVersion, kind: "Revision", name: metadata.name, uid: metadata.uid },
    pod: spec,
  }));
}

/** Waits until the revision of the Service's present template exists. The revision need not be ready. */
export async function readNewestRevision(
  client: ClusterClient,
  service: ObjectRef,
  timeoutMs: number,
): ReturnType<RevisionReader> {
  const read = async (): Promise<KubeObject | undefined | typeof FORBIDDEN> => {
    const live = await client.find<LiveService>(service);
    const name = live && revisionOfPresentTemplate(live);
    if (!name) return undefined;
    return client.find({ ...service, kind: "Revision", name }, true).catch(client.unlessForbidden(UNCHECKED));
  };
  const revision = await poll(read, { until: (found) => found !== undefined, timeoutMs });
  if (!revision || revision === FORBIDDEN) return undefined;
  const { name, uid } = revision.metadata;
  return { apiVersion: service.apiVersion, kind: "Revision", name, uid };
}

/**
 * Undefined while the status may still name the previous revision. Serving passes a write from the Service on to its
 * Configuration, which makes the revision, so both must have seen the write.
 */
function revisionOfPresentTemplate({ metadata, status = {} }: LiveService): string | undefined {
  const isServiceBehind = status.observedGeneration !== metadata.generation;
  const isConfigurationBehind = status.conditions?.some(
    ({ type, reason }) => type === "ConfigurationsReady" && reason === "OutOfDate",
  );
  return isServiceBehind || isConfigurationBehind ? undefined : status.latestCreatedRevisionName;
}
