// What Kubernetes refuses in the pod of a JobSink or a ContainerSource, where a Service's webhook has rules of its own.
import type { Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { didYouMean, pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown, UNKNOWN } from "../../../core/unknown";
import { checkOneOf, checkUnique, isSet, known, neverReady } from "../../shared/field-checks";
import type { Container, Pod } from "../../shared/specs";
import { HANDLERS, POD, PORT_HANDLERS, PROBES } from "../containers";
import { containersOf } from "../view";
import { checkPorts } from "./containers";
import { checkHugePages } from "./resources";
import {
  all,
  choice,
  fields,
  form,
  objectName,
  range,
  refuse,
  required,
  shortName,
  unique,
  unlessEmpty,
} from "./rules";

/** The part of an image between its registry and its tag. */
function repositoryOf(image: string): string {
  return image.replace(/^[^/]*[.:][^/]*\/|(:[\w.-]+)?(@\w+:\w+)?$/g, "");
}

const container = fields({
  // The image is not quoted, as the mistake may be a credential in it.
  image: refuse<string>(
    (image) => !image.includes("://") && /[^-a-z\d_./]/.test(repositoryOf(image)),
    "this is no image reference, so no node can pull it",
    'Write it like "registry.example.com/team/app:1.2", with capitals only in the tag.',
  ),
  resources: (resources, path) => checkHugePages(resources, path, () => false),
  "env.*": required("name"),
  "envFrom.*": (source: NonNullable<Container["envFrom"]>[number], path) =>
    checkOneOf(source, path, ["configMapRef", "secretRef"], neverReady),
  "ports.*.containerPort|hostPort": range(0, 65535),
  volumeMounts: unique("mountPath", "mount at"),
  "volumeMounts.*": required("name", "mountPath"),
  terminationMessagePolicy: choice("File", "FallbackToLogsOnError"),
  "securityContext.runAsUser|runAsGroup": range(0),
  [PROBES.join("|")]: all(
    (probe: NonNullable<Container["livenessProbe"]>, path) => checkOneOf(probe, path, HANDLERS, neverReady),
    fields({
      [PORT_HANDLERS.join("|")]: required("port"),
      "initialDelaySeconds|periodSeconds|timeoutSeconds|failureThreshold|successThreshold": range(0),
    }),
  ),
  "livenessProbe|startupProbe.successThreshold": refuse<number>(
    (count) => count > 1,
    "only a readiness probe may need more than one success",
    "Remove it.",
  ),
});

const files = fields({ "secret|configMap.items.*": required("key", "path"), "downwardAPI.items.*": required("path") });

const checkFields = fields({
  "containers|initContainers.*": container,
  "containers.*": checkPorts,
  "initContainers.*": refuse<Container>(
    (init) => !init.restartPolicy && PROBES.some((kind) => isSet(init[kind])),
    "an init container that runs once has no probes",
    'Remove them, or set its restartPolicy to "Always".',
  ),
  volumes: unique("name", "volume"),
  "volumes.*": all(required("name"), fields({ name: unlessEmpty(shortName("volume")) }), files),
  "volumes.*.projected.sources.*": all(
    files,
    fields({ "secret|configMap": required("name"), serviceAccountToken: required("path") }),
  ),
  "volumes.*.emptyDir.sizeLimit": form("size", (text) => Number(parseQuantity(text)) >= 0, 'Write it like "256Mi".'),
  "serviceAccountName|subdomain|hostname": objectName,
  "securityContext.runAsUser|runAsGroup|fsGroup": range(0),
  "securityContext.supplementalGroups.*": range(0),
});

export function* checkWorkloadPod(pod: Pod): Problems {
  yield* checkFields(pod, POD);
  const containers = containersOf(pod);
  yield* checkUnique(
    containers.map(({ container: { name }, path }) => [name, pathTo(path, "name")]),
    "container",
    neverReady,
  );
  const volumes = (pod.volumes ?? []).map((volume) => (isUnknown(volume) ? UNKNOWN : String(volume.name)));
  for (const {
    container: { volumeMounts },
    path,
  } of hasUnknown(volumes) ? [] : containers)
    for (const [{ name }, at] of known(volumeMounts, pathTo(path, "volumeMounts")))
      if (isSet(name) && !volumes.includes(name))
        yield neverReady(pathTo(at, "name"), `there is no volume ${quote(name)}`, didYouMean(name, volumes).fix);
}
