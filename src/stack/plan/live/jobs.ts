// What a spec does to the Operator's migration Jobs, whose pods cannot be changed once they exist.
import { sameData } from "../../../core/data";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import type { WorkloadHealth } from "../../../kube/health";
import { canonicalSpec, type Spec } from "../../model/spec";

type Job = Pick<WorkloadHealth, "name" | "generateName">;

/**
 * The names of the containers in the bundled Jobs. Such a name alone, as a key of `registry.override`, applies to the
 * Jobs.
 */
const JOB_CONTAINERS = ["migrate", "cleanup", "post-install"];

function effectOn({ name, generateName = "" }: Job, spec: Spec, sameVersion: boolean): unknown {
  const { registry = {}, workloads = [] } = canonicalSpec(spec);
  const reaches = (key: string): boolean =>
    JOB_CONTAINERS.includes(key) ||
    isUnknown(key) ||
    (key.includes("/") && name.startsWith(key.replace(/-?\/.*/, "-")));
  const images = Object.entries(registry.override ?? {})
    .filter(([key]) => reaches(key))
    // Each version has its own digests.
    .map(([key, image]) => [key, sameVersion ? image : image.replace(/@.*/, "")]);
  const override = workloads.find((workload) => workload.name === generateName || isUnknown(workload));
  const { name: matched, replicas, ...pod } = override ?? {};
  return { images, pod, fallback: registry.default, pullSecrets: registry.imagePullSecrets };
}

/** Whether going from one spec to another changes a Job's pod. False while that is not known. */
export function changesJob(job: Job, from: Spec, to: Spec): boolean {
  const sameVersion = from.version === to.version;
  const after = effectOn(job, to, sameVersion);
  return !isUnknown(to) && !hasUnknown(after) && !sameData(effectOn(job, from, sameVersion), after);
}
