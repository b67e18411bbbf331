// The record of a ContainerSource.
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { fields, type Of } from "../../core/shapes";
import { replacingLabels, SOURCE_BINDING, SOURCE_DEPLOYMENT } from "./container-source-edits";
import { type SourceArgs, sourceFields } from "./shared/args";
import { DEPLOYMENT_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { podWithoutDefaults } from "../pod/to-args";
import { type AppPodArgs, appPodFields } from "../pod/pod-args";
import { podAt } from "../pod/workload";
import type { ContainerSourceSpec } from "../shared/specs";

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
  ...podAt([]),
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
