// The fields of a pod that Serving accepts only behind a feature flag.
import { sameData } from "../../../core/data";
import type { Problem } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { isSet, known } from "../../shared/field-checks";
import { POD, PROBES } from "../../pod/containers";
import type { Pod, Volume } from "../../shared/specs";
import { containersOf, type PlacedContainer } from "../../pod/view";
import type { KnativeConfig } from "../../shared/knative-config";

/** Each needs the flag `kubernetes.podspec-<its name in lower case>` to be `enabled` or `allowed`. */
const POD_FIELDS = [
  "affinity",
  "dnsConfig",
  "dnsPolicy",
  "hostAliases",
  "hostIPC",
  "hostNetwork",
  "hostPID",
  "nodeSelector",
  "priorityClassName",
  "runtimeClassName",
  "schedulerName",
  "securityContext",
  "shareProcessNamespace",
  "tolerations",
  "topologySpreadConstraints",
] as const;

/** Each needs the flag `kubernetes.podspec-volumes-<its name in lower case>` to be `enabled`. */
const VOLUME_SOURCES = ["csi", "emptyDir", "ephemeral", "hostPath", "image"] as const;

/** A field of the pod that is behind a feature flag. */
interface Use {
  flag: string;
  path: string;
  /** The flag is needed only if this value is set. */
  value: unknown;
  /** Whether the flag may be `allowed` too. Otherwise it must be `enabled`. */
  allowedWillDo?: boolean;
  /** Whether the value needs no flag while `secure-pod-defaults` is on. */
  isSecureDefault?: boolean;
}

export function checkFeatures(pod: Pod, config: KnativeConfig): Problem[] {
  const isOn = ({ flag, allowedWillDo, isSecureDefault }: Use): boolean =>
    config.mayBe(flag, "enabled", ...(allowedWillDo ? ["allowed"] : [])) ||
    (isSecureDefault === true && config.mayBe("secure-pod-defaults", "enabled", "AllowRootBounded"));
  return [...usesIn(pod)]
    .filter((use) => isSet(use.value) && !isOn(use))
    .map(({ flag, path }) => config.needsFlag(path, flag));
}

function* usesIn(pod: Pod): Iterable<Use> {
  // `shareProcessNamespace: false` and `runtimeClassName: ""` need their flags too, while an empty `nodeSelector` does not.
  const { shareProcessNamespace: shares, runtimeClassName: runtime, nodeSelector = {}, securityContext } = pod;
  const values = {
    ...pod,
    shareProcessNamespace: shares === false || shares,
    runtimeClassName: runtime === "" || runtime,
    nodeSelector: Object.keys(nodeSelector),
  };
  for (const field of POD_FIELDS) {
    const isSecureDefault = field === "securityContext" && isOnlySeccomp(securityContext);
    yield {
      flag: `kubernetes.podspec-${field.toLowerCase()}`,
      path: pathTo(POD, field),
      value: values[field],
      allowedWillDo: true,
      isSecureDefault,
    };
  }
  yield { flag: "kubernetes.podspec-init-containers", path: pathTo(POD, "initContainers"), value: pod.initContainers };
  const [, [second, secondPath] = []] = known(pod.containers, pathTo(POD, "containers"));
  yield { flag: "multi-container", path: String(secondPath), value: second };
  for (const [volume, path] of known(pod.volumes, pathTo(POD, "volumes"))) yield* usesOfVolume(volume, path);
  for (const placed of containersOf(pod)) yield* usesOfContainer(placed);
}

/** Whether a pod's security context sets nothing but a seccomp profile that `secure-pod-defaults` allows. */
function isOnlySeccomp({ seccompProfile, ...rest }: Pod["securityContext"] = {}): boolean {
  const hasMore = Object.values(rest).some((value) => value !== undefined && !isUnknown(value) && !sameData(value, []));
  const { type = "RuntimeDefault", localhostProfile } = seccompProfile ?? {};
  return !hasMore && !isSet(localhostProfile) && ["RuntimeDefault", "Unconfined", UNKNOWN].includes(type);
}

function* usesOfVolume(volume: Volume, base: string): Iterable<Use> {
  for (const source of VOLUME_SOURCES)
    yield {
      flag: `kubernetes.podspec-volumes-${source.toLowerCase()}`,
      path: pathTo(base, source),
      value: volume[source],
    };
  const claim = volume.persistentVolumeClaim;
  const path = pathTo(base, "persistentVolumeClaim");
  yield { flag: "kubernetes.podspec-persistent-volume-claim", path, value: claim };
  yield { flag: "kubernetes.podspec-persistent-volume-write", path, value: !claim?.readOnly && claim };
}

function* usesOfContainer({ container, path, role }: PlacedContainer): Iterable<Use> {
  for (const [{ valueFrom }, at] of known(container.env, pathTo(path, "env"))) {
    for (const source of ["fieldRef", "resourceFieldRef"] as const)
      yield {
        flag: "kubernetes.podspec-fieldref",
        path: pathTo(at, "valueFrom", source),
        value: valueFrom?.[source],
        allowedWillDo: true,
      };
  }
  for (const [{ mountPropagation: value }, at] of known(container.volumeMounts, pathTo(path, "volumeMounts")))
    yield { flag: "kubernetes.podspec-volumes-mount-propagation", path: pathTo(at, "mountPropagation"), value };
  const added = container.securityContext?.capabilities?.add;
  yield {
    flag: "kubernetes.containerspec-addcapabilities",
    path: pathTo(path, "securityContext", "capabilities", "add"),
    value: added,
    isSecureDefault: sameData(added, ["NET_BIND_SERVICE"]),
  };
  for (const probe of role === "sidecar" ? PROBES : [])
    yield { flag: "multi-container-probing", path: pathTo(path, probe), value: container[probe] };
}
