// Removes what a SinkBinding adds to the pod template of its subject.
import { at, isData } from "../../core/data";
import { isUnknown } from "../../core/unknown";
import type { Container } from "../shared/specs";

const ADDED_VARIABLES = /^(K_SINK|K_CA_CERTS|K_CE_OVERRIDES)$/;
const ADDED_VOLUMES = /^(oidc-token|kne-bundle-.*)$/;

/** The template may have any shape, as `import` passes what it has read from a file. */
export function withoutBinding(template: unknown): unknown {
  if (!isData(template) || !isData(template.spec) || isUnknown(template)) return template;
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
