// Reads the workloads that a SinkBinding binds, and tells whether their pods have what the binding says.
import { at, jsonObject, pick, sameData } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { isSubject, variableOf } from "../pod/binding";
import { SERVICE } from "../serving";
import { serviceReadiness } from "../serving/readiness";
import type { DerivedObjects } from "../shared/derived";
import { type LiveApp, type ReadinessPoll, readyOf } from "../shared/readiness";
import type { SinkBindingSpec, Subject } from "../shared/specs";
import { TEMPORARY } from "../shared/transition";
import { firstPending, pendingWorkload } from "./shared/readiness";

/** Where a SinkBinding has found its sink. */
export interface BindingStatus {
  sinkUri?: string;
  sinkCACerts?: string;
}

export function typeOf({ apiVersion = "", kind = "" }: Subject): Pick<ObjectRef, "apiVersion" | "kind"> {
  return { apiVersion, kind };
}

export function isOfServices(subject: Subject): boolean {
  return sameData(typeOf(subject), pick(SERVICE, ["apiVersion", "kind"]));
}

/** A Job keeps the template that it was made with, so no edit of a binding reaches a Job that exists. */
export function canChange({ kind }: Subject): boolean {
  return kind !== "Job";
}

export async function readSubjects(
  client: ClusterClient,
  subject: Subject,
  namespace: string | undefined,
): Promise<LiveApp[]> {
  const type = typeOf(subject);
  const resource = type.apiVersion && (await client.resourceOf(type));
  if (!resource) return [];
  const found = subject.name
    ? [await client.find<LiveApp>({ ...type, name: subject.name, namespace })]
    : await client.list<LiveApp>(apiPath(type.apiVersion, resource, namespace));
  return found.flatMap((each) =>
    each && !each.metadata.deletionTimestamp && isSubject(subject, type, each.metadata) ? each : [],
  );
}

/**
 * Eventing's controller patches each subject, and its webhook then applies the binding to that patch once more. The webhook
 * may still have the binding from before the edit, and puts the old values back. Any later write of the subject mends that.
 */
export const BOUND_WORKLOADS: DerivedObjects<SinkBindingSpec> = {
  isAtRisk: () => false,
  async read({ client, ref, live: binding, before }, { subject = {}, ceOverrides }) {
    // Before the write, the binding's status does not have the new address yet.
    if (binding === before || !isWorking(binding) || !canChange(subject)) return [];
    const { sinkUri }: BindingStatus = binding.status as BindingStatus;
    const outdatedIn = ({ spec }: LiveApp): string | undefined => {
      if (variableOf(spec?.template, "K_SINK")?.value !== sinkUri) return "K_SINK";
      const overrides = jsonObject(variableOf(spec?.template, "K_CE_OVERRIDES")?.value ?? "{}");
      return sameData(overrides, ceOverrides) ? undefined : "K_CE_OVERRIDES";
    };
    const type = typeOf(subject);
    const outdated = (await readSubjects(client, subject, ref.namespace)).filter(
      (each) => at(each.spec, "template") && outdatedIn(each),
    );
    if (outdated.length === 0) return [];
    // A workload that passes from one binding to another has both until the end of the update, and either may win.
    const bindings = await client.list<LiveApp<SinkBindingSpec>>(
      apiPath(ref.apiVersion, "sinkbindings", ref.namespace),
    );
    const others = bindings.filter(({ metadata }) => metadata.name !== ref.name);
    return outdated
      .filter(({ metadata }) => !others.some(({ spec }) => isSubject(spec?.subject ?? {}, type, metadata)))
      .map((live) => ({ type, live, outdated: outdatedIn(live), repair: [{}] }));
  },
};

/** A temporary binding only removes `K_SINK`, so nothing waits for its workloads. */
function isWorking(binding: LiveApp<SinkBindingSpec>): boolean {
  return readyOf(binding)?.status === "True" && !binding.metadata.labels?.[TEMPORARY];
}

/** A SinkBinding is Ready as soon as it has patched its subjects. This waits for the new pods that the subjects then get. */
export async function pendingSubject(poll: ReadinessPoll<SinkBindingSpec>): Promise<Pending | undefined> {
  const { client, ref, live: binding } = poll;
  if (!isWorking(binding)) return undefined;
  const { subject = {} } = binding.spec ?? {};
  const type = typeOf(subject);
  if (type.apiVersion.startsWith("apps/"))
    return pendingWorkload(poll, ({ metadata }) => isSubject(subject, type, metadata));
  if (!isOfServices(subject)) return undefined;

  const services = await readSubjects(client, subject, ref.namespace).catch(
    client.unlessForbidden("whether the Services that a SinkBinding binds have restarted"),
  );
  return services === FORBIDDEN ? undefined : firstPending(serviceReadiness, client, { ...ref, ...type }, services);
}
