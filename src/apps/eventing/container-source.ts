// The record of a ContainerSource.
import { FIELDS } from "../../catalog/spec-fields";
import { fields, type Of } from "../../core/shapes";
import { type SourceArgs, sourceFields } from "./shared/args";
import { DEPLOYMENT_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { podWithoutDefaults } from "../pod/to-args";
import { type AppPodArgs, appPodFields } from "../pod/pod-args";
import { podAt } from "../pod/workload";

/** Runs a container of yours, which sends its events to the URL in `K_SINK`. */
export interface KnativeContainerSourceArgs extends SourceArgs, AppPodArgs {}

export const CONTAINER_SOURCE = eventingKind({
  className: "KnativeContainerSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "ContainerSource",
  plural: "containersources",
  shape: fields({ ...sourceFields, ...appPodFields } satisfies Of<KnativeContainerSourceArgs>),
  fields: FIELDS.ContainerSourceSpec.fields,
  required: SINK_REQUIRED,
  readiness: DEPLOYMENT_READINESS,
  ...podAt([]),
  withoutDefaults: (stored) => ({
    ...stored,
    spec: podWithoutDefaults(stored.spec, (index) => `${stored.name}-${index}`),
  }),
  outputs: {},
});
