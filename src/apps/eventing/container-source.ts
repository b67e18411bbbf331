// The record of a ContainerSource.
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import type { Problems } from "../../core/problems";
import { fields, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { replacingLabels, SOURCE_BINDING, SOURCE_DEPLOYMENT } from "./container-source-edits";
import { type SourceArgs, sourceFields } from "./shared/args";
import { DEPLOYMENT_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { podWithoutDefaults } from "../pod/to-args";
import { type AppPodArgs, appPodFields } from "../pod/pod-args";
import { POD } from "../pod/containers";
import { containersOf } from "../pod/view";
import { podAt } from "../pod/workload";
import { ignored, isSet, known, neverReady } from "../shared/field-checks";
import type { ContainerSourceSpec, Pod } from "../shared/specs";

/** Runs a container of yours, which sends its events to the URL in `K_SINK`. */
export interface KnativeContainerSourceArgs extends SourceArgs, AppPodArgs {}

const shape = fields({ ...sourceFields, ...appPodFields } satisfies Of<KnativeContainerSourceArgs>);

export const CONTAINER_SOURCE = eventingKind<z.output<typeof shape>, object, ContainerSourceSpec>({
  className: "KnativeContainerSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "ContainerSource",
  plural: "containersources",
  shape,
  fields: FIELDS.ContainerSourceSpec.fields,
  ...podAt([], { check: checkSourcePod }),
  required: SINK_REQUIRED,
  plan: ({ main }) => ({ replacingPaths: replacingLabels(main) }),
  derived: [SOURCE_BINDING, SOURCE_DEPLOYMENT],
  readiness: DEPLOYMENT_READINESS,
  outputs: {},
  withoutDefaults(stored) {
    const defaultContainerName = (index: number): string => `${stored.name}-${index}`;
    return { ...stored, spec: podWithoutDefaults(stored.spec, defaultContainerName) };
  },
});

/** By each variable that Eventing sets in a source's containers, the arg that gives its value. */
const SET_BY_EVENTING = new Map([
  ["K_SINK", "sink"],
  ["K_CE_OVERRIDES", "ceOverrides"],
]);

/** Eventing makes a Deployment from the template, and binds that Deployment to the sink. */
function* checkSourcePod(pod: Pod): Problems {
  const cause = "Eventing runs the pod in a Deployment, which cannot have a pod that ends";
  const fix = "Remove it. For a task that ends, use a Job with a KnativeSinkBinding.";
  if (isSet(pod.restartPolicy) && pod.restartPolicy !== "Always")
    yield neverReady(pathTo(POD, "restartPolicy"), cause, fix);
  if (isSet(pod.activeDeadlineSeconds)) yield neverReady(pathTo(POD, "activeDeadlineSeconds"), cause, fix);
  for (const { container, path } of containersOf(pod))
    for (const [{ name = "" }, at] of known(container.env, pathTo(path, "env")))
      if (SET_BY_EVENTING.has(name))
        yield ignored(pathTo(at, "name"), `Eventing sets ${name} itself`, `Use the arg ${SET_BY_EVENTING.get(name)}.`);
}
