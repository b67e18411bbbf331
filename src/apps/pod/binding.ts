// What a SinkBinding adds to the pod template of its subject, and which workloads are its subjects.
import { at, entriesOf, isData, jsonObject } from "../../core/data";
import { groupOf, type Labels, type ObjectRef } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { isUnknown } from "../../core/unknown";
import { selects } from "../../kube/objects";
import type { LabelSelector } from "../../kube/types";
import type { Container, Reference, Subject } from "../shared/specs";

const ADDED_VARIABLES = /^(K_SINK|K_CA_CERTS|K_CE_OVERRIDES)$/;
const ADDED_VOLUMES = /^(oidc-token|kne-bundle-.*)$/;

/** For a workload in the SinkBinding's namespace. */
export function isSubject(
  { apiVersion = "", kind, name, selector }: Subject,
  type: Pick<ObjectRef, "apiVersion" | "kind">,
  metadata: { name: string; labels?: Labels },
): boolean {
  if (groupOf({ apiVersion }) !== groupOf(type) || kind !== type.kind) return false;
  return name ? name === metadata.name : Boolean(selector) && selects(selector as LabelSelector, metadata.labels ?? {});
}

/**
 * What the arg `sink` has noted on a Service's template or on a revision: a reference, which is empty for a URL. Undefined
 * without that arg, where any `K_SINK` comes from a SinkBinding or from `env`.
 */
export function ownSinkOf(templateOrRevision: unknown): Reference | undefined {
  const noted = at(templateOrRevision, "metadata", "annotations", ANNOTATIONS.sink);
  return typeof noted === "string" ? jsonObject(noted) : undefined;
}

/** The entry of `env` with this name in the first container of a template or of a revision. */
export function variableOf(templateOrRevision: unknown, name: string): { value?: string } | undefined {
  const [container] = entriesOf(at(templateOrRevision, "spec", "containers"));
  return entriesOf(container?.env).find((entry) => entry.name === name);
}

/** A SinkBinding always sets `K_CE_OVERRIDES`, even where it has no overrides. */
export function isBound(template: unknown): boolean {
  return variableOf(template, "K_CE_OVERRIDES") !== undefined;
}

/** The template may have any shape, as `import` passes what it has read from a file. */
export function withoutBinding(template: unknown): unknown {
  if (!isData(template) || !isData(template.spec) || isUnknown(template) || ownSinkOf(template)) return template;
  const pod = template.spec;
  const spec = {
    ...pod,
    containers: containersWithoutBinding(pod.containers),
    initContainers: containersWithoutBinding(pod.initContainers),
    volumes: withoutNamed(pod.volumes, ADDED_VOLUMES),
  };
  return { ...template, spec };
}

function containersWithoutBinding(containers: unknown): unknown {
  if (!Array.isArray(containers)) return containers;
  return containers.map((container: Container) => ({
    ...container,
    env: withoutNamed(container.env, ADDED_VARIABLES),
    volumeMounts: withoutNamed(container.volumeMounts, ADDED_VOLUMES),
  }));
}

/** The list without the entries whose names match. Undefined where no entry remains. */
function withoutNamed(list: unknown, names: RegExp): unknown {
  if (!Array.isArray(list)) return list;
  const rest = list.filter((entry) => !names.test(String(at(entry, "name"))));
  return rest.length > 0 ? rest : undefined;
}
