// What a SinkBinding adds to the template of its subject.
import { at, type Data, isData } from "../../core/data";
import { isUnknown } from "../../core/unknown";

const VARIABLES = ["K_SINK", "K_CA_CERTS", "K_CE_OVERRIDES"];
const VOLUMES = /^(oidc-token|kne-bundle-.*)$/;

export function withoutBinding(template: unknown): unknown {
  const pod = at(template, "spec");
  if (!isData(pod) || isUnknown(template)) return template;
  const without = (list: unknown, isAdded: (name: string) => boolean): unknown => {
    const rest = Array.isArray(list) ? list.filter((entry) => !isAdded(String(at(entry, "name")))) : list;
    return Array.isArray(rest) && rest.length === 0 ? undefined : rest;
  };
  const isVolume = (name: string): boolean => VOLUMES.test(name);
  const containers = (list: unknown): unknown =>
    !Array.isArray(list)
      ? list
      : list.map((each: Data) => ({
          ...each,
          env: without(each.env, (name) => VARIABLES.includes(name)),
          volumeMounts: without(each.volumeMounts, isVolume),
        }));
  const spec = {
    ...pod,
    containers: containers(pod.containers),
    initContainers: containers(pod.initContainers),
    volumes: without(pod.volumes, isVolume),
  };
  return { ...(template as Data), spec };
}
