// Finds the revision that Serving makes of a Service that was just written. That revision comes to own the pod's contents.
import type { ObjectRef } from "../../core/objects";
import { poll } from "../../core/poll";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/types";
import type { RevisionReader } from "../shared/kind";
import type { LiveService } from "./types";

/** Waits until the revision of the Service's present template exists. The revision need not be ready. */
export async function readNewestRevision(
  client: ClusterClient,
  service: ObjectRef,
  timeoutMs: number,
): ReturnType<RevisionReader> {
  const unchecked = "which revision uses the files and secrets, so these stay for as long as their Service";
  const read = async (): Promise<KubeObject | undefined | typeof FORBIDDEN> => {
    const live = await client.find<LiveService>(service);
    const name = live && revisionOfPresentTemplate(live);
    if (!name) return undefined;
    return client.find({ ...service, kind: "Revision", name }, true).catch(client.unlessForbidden(unchecked));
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
