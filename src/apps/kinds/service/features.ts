// The fields of a pod that Serving accepts only behind a feature flag.
import { SERVING_SECTIONS } from "../../../catalog/config/tables/serving";
import { at, type Data, entriesOf, isData } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import { type Problem, problem } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";

const POD = "spec.template.spec";

/** Each is behind `kubernetes.podspec-<its name in lower case>`, for which `allowed` is enough. */
const POD_FIELDS = [
  ...["affinity", "dnsConfig", "dnsPolicy", "hostAliases", "hostIPC", "hostNetwork", "hostPID", "nodeSelector"],
  ...["priorityClassName", "runtimeClassName", "schedulerName", "securityContext", "shareProcessNamespace"],
  ...["tolerations", "topologySpreadConstraints"],
];

/** Each is behind `kubernetes.podspec-volumes-<its name in lower case>`. */
const VOLUME_SOURCES = ["csi", "emptyDir", "ephemeral", "hostPath", "image"];

const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];

interface Need {
  flag: string;
  path: string;
  /** The field's value. It needs the flag only where it is set. */
  value: unknown;
  /** Whether the value `allowed` is enough, where otherwise the flag must be `enabled`. */
  allowedWillDo?: boolean;
  /** Whether `secure-pod-defaults` lets some values through without the flag. */
  secureDefault?: boolean;
}

/** `features` are the flags that a stack sets. Without them nothing is known, and nothing is refused. */
export function checkFeatures(pod: unknown, features: Labels | undefined): Problem[] {
  if (!features || isUnknown(features) || !isData(pod)) return [];
  const valueOf = (flag: string): string =>
    String(features[flag] ?? SERVING_SECTIONS.features?.keys[flag]?.default).toLowerCase();
  const isOn = ({ flag, allowedWillDo, secureDefault }: Need): boolean =>
    isUnknown(valueOf(flag)) ||
    valueOf(flag) === "enabled" ||
    (valueOf(flag) === "allowed" && allowedWillDo === true) ||
    (valueOf("secure-pod-defaults") !== "disabled" && secureDefault === true);
  return [...needsOf(pod)]
    .filter((need) => isSet(need.value) && !isOn(need))
    .map(({ flag, path }) => {
      const cause = `Serving accepts this only with the feature flag ${flag}`;
      const fix = `In the KnativeStack, set ${pathTo("serving.config.features", flag)} to "enabled".`;
      return problem("feature-flag", { path, cause, fix, subject: flag });
    });
}

/** An unknown value may turn out to be absent. */
function isSet(value: unknown): boolean {
  return Boolean(value) && !isUnknown(value) && !(Array.isArray(value) && value.length === 0);
}

function* needsOf(pod: Data): Iterable<Need> {
  for (const field of POD_FIELDS) {
    const [flag, secureDefault] = [`kubernetes.podspec-${field.toLowerCase()}`, field === "securityContext"];
    yield { flag, path: pathTo(POD, field), value: pod[field], allowedWillDo: true, secureDefault };
  }
  yield { flag: "kubernetes.podspec-init-containers", path: pathTo(POD, "initContainers"), value: pod.initContainers };
  yield { flag: "multi-container", path: pathTo(POD, "containers"), value: entriesOf(pod.containers)[1] };
  for (const [index, volume] of entriesOf(pod.volumes).entries())
    yield* volumeNeeds(volume, pathTo(POD, "volumes", index));
  // A container has no stable index, as the app's own is put first. So the path names the list, or the typed arg.
  for (const list of ["containers", "initContainers"])
    for (const container of entriesOf(pod[list])) yield* containerNeeds(container, pathTo(POD, list));
  // To Serving, the container with the port is the main one, wherever it stands.
  const sidecars = entriesOf(pod.containers).filter(({ ports }, _, all) => all.length > 1 && !ports);
  for (const sidecar of sidecars)
    for (const probe of PROBES)
      yield { flag: "multi-container-probing", path: `${POD}.containers[].${probe}`, value: sidecar[probe] };
}

function* volumeNeeds(volume: Data, base: string): Iterable<Need> {
  for (const source of VOLUME_SOURCES) {
    const flag = `kubernetes.podspec-volumes-${source.toLowerCase()}`;
    yield { flag, path: pathTo(base, source), value: volume[source] };
  }
  const [claim, path] = [volume.persistentVolumeClaim, pathTo(base, "persistentVolumeClaim")];
  yield { flag: "kubernetes.podspec-persistent-volume-claim", path, value: claim };
  yield { flag: "kubernetes.podspec-persistent-volume-write", path, value: !at(claim, "readOnly") && claim };
}

function* containerNeeds(container: Data, list: string): Iterable<Need> {
  for (const { valueFrom } of entriesOf(container.env)) {
    for (const source of ["fieldRef", "resourceFieldRef"]) {
      const path = `env[].valueFrom.${source}`;
      yield { flag: "kubernetes.podspec-fieldref", path, value: at(valueFrom, source), allowedWillDo: true };
    }
  }
  for (const { mountPropagation: value } of entriesOf(container.volumeMounts))
    yield {
      flag: "kubernetes.podspec-volumes-mount-propagation",
      path: `${list}[].volumeMounts[].mountPropagation`,
      value,
    };
  yield {
    flag: "kubernetes.containerspec-addcapabilities",
    path: `${list}[].securityContext.capabilities.add`,
    value: at(container, "securityContext", "capabilities", "add"),
    secureDefault: true,
  };
}
