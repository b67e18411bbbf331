// The mistakes in a pod that Knative's webhooks admit. Kubernetes refuses the pod later, so it never starts.
import { isDnsLabel, isSubdomain, labelsFlaw, SELECTOR_OPERATORS } from "../../catalog/config/kubernetes";
import { RESOURCES } from "../../core/container";
import { isData, knownEntries, mapValues } from "../../core/data";
import type { Labels } from "../../core/objects";
import type { Problems } from "../../core/problems";
import { parseQuantity } from "../../core/quantity";
import { pathTo, quote } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { checkChoice, checkGiven, checkOneOf, checkRange, isSet, known, neverReady } from "../shared/field-checks";
import { PULL_POLICIES } from "./args";
import { POD, PORT_HANDLERS, PROBES } from "./containers";
import type { Container, EnvVarSource, Pod, TemplateMetadata } from "../shared/specs";
import { containersOf, type PlacedContainer } from "./view";

const NODE_OPERATORS = [...SELECTOR_OPERATORS, "Gt", "Lt"];

/** The fields of its pod that a variable can read by `fieldRef`, besides a label or an annotation. */
const POD_FIELDS = [
  ...["name", "namespace", "uid"].map((field) => `metadata.${field}`),
  ...["nodeName", "serviceAccountName"].map((field) => `spec.${field}`),
  ...["hostIP", "hostIPs", "podIP", "podIPs"].map((field) => `status.${field}`),
];

/** No container starts with a lower memory limit. */
const LEAST_MEMORY_BYTES = 1024 * 1024;

const SECCOMP_TYPES = ["RuntimeDefault", "Localhost", "Unconfined"];

/** An image such as `https://…`. The scheme `ko://` is allowed, as it marks an image that a build will fill in. */
export const IMAGE_AS_URL = /^(?!ko:)\w+:\/\//;

export function* checkForKubernetes(pod: Pod, metadata: TemplateMetadata = {}): Problems {
  yield* checkLabels(metadata.labels, "spec.template.metadata.labels");
  // An annotation's key has the rules of a label's key, and its value can be anything.
  yield* checkLabels(
    mapValues(metadata.annotations, () => ""),
    "spec.template.metadata.annotations",
  );
  yield* checkLabels(pod.nodeSelector, pathTo(POD, "nodeSelector"));
  yield* checkChoice(
    pod.dnsPolicy,
    pathTo(POD, "dnsPolicy"),
    ["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"],
    neverReady,
  );
  yield* checkScheduling(pod);
  yield* checkSeccomp(pod.securityContext, POD);
  for (const field of ["priorityClassName", "runtimeClassName"] as const)
    yield* checkName(pod[field], pathTo(POD, field));
  for (const placed of containersOf(pod)) {
    yield* checkContainer(placed, pod);
    yield* checkEnv(placed);
    yield* checkMounts(placed);
    yield* checkProbes(placed);
  }
  for (const [volume, path] of known(pod.volumes, pathTo(POD, "volumes"))) {
    yield* checkGiven(volume.secret, pathTo(path, "secret"), ["secretName"], neverReady);
    yield* checkGiven(volume.configMap, pathTo(path, "configMap"), ["name"], neverReady);
    yield* checkGiven(volume.persistentVolumeClaim, pathTo(path, "persistentVolumeClaim"), ["claimName"], neverReady);
    for (const kind of ["secret", "configMap", "projected"] as const)
      yield* checkRange(volume[kind]?.defaultMode, pathTo(path, kind, "defaultMode"), 0, 0o777, neverReady);
  }
}

function* checkName(name: string | undefined, path: string): Problems {
  if (isSet(name) && !isSubdomain(name))
    yield neverReady(
      path,
      `no object can be called ${quote(name)}`,
      "Use lower-case letters, digits, dashes and dots.",
    );
}

function checkSeccomp(context: Pod["securityContext"] | Container["securityContext"], base: string): Problems {
  const path = pathTo(base, "securityContext", "seccompProfile", "type");
  return checkChoice(context?.seccompProfile?.type, path, SECCOMP_TYPES, neverReady);
}

function* checkLabels(labels: Labels | undefined, path: string): Problems {
  for (const [key, value] of knownEntries(labels)) {
    const fix =
      "Use a key such as example.com/team, and for a label a value of at most 63 letters, digits, dashes, dots and underscores.";
    if (labelsFlaw({ [key]: isUnknown(value) ? "" : value }))
      yield neverReady(pathTo(path, key), "Kubernetes refuses this key or its value", fix);
  }
}

function* checkScheduling({ tolerations, topologySpreadConstraints, affinity }: Pod): Problems {
  for (const [{ key, operator, value, effect }, path] of known(tolerations, pathTo(POD, "tolerations"))) {
    yield* checkChoice(operator, pathTo(path, "operator"), ["Equal", "Exists", "Gt", "Lt"], neverReady);
    yield* checkChoice(effect, pathTo(path, "effect"), ["NoSchedule", "PreferNoSchedule", "NoExecute"], neverReady);
    if (operator === "Exists" && isSet(value))
      yield neverReady(pathTo(path, "value"), "the operator Exists takes no value", "Remove it.");
    if (!key && (operator || "Equal") === "Equal")
      yield neverReady(path, "this has no key", 'Add one, or set operator to "Exists".');
  }
  for (const [spread, path] of known(topologySpreadConstraints, pathTo(POD, "topologySpreadConstraints"))) {
    yield* checkGiven(spread, path, ["maxSkew", "topologyKey", "whenUnsatisfiable"], neverReady);
    yield* checkChoice(
      spread.whenUnsatisfiable,
      pathTo(path, "whenUnsatisfiable"),
      ["DoNotSchedule", "ScheduleAnyway"],
      neverReady,
    );
  }
  yield* checkOperators(affinity, pathTo(POD, "affinity"));
}

/** Every field `operator` in an affinity, at any depth, belongs to a selector. Under `matchLabels` it would be a label's key. */
function* checkOperators(value: unknown, path: string): Problems {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  for (const [key, inner] of entries.filter(([each]) => each !== "matchLabels")) {
    const choices = path.includes("nodeAffinity") ? NODE_OPERATORS : SELECTOR_OPERATORS;
    yield* key === "operator"
      ? checkChoice(inner, pathTo(path, key), choices, neverReady)
      : checkOperators(inner, pathTo(path, key));
  }
}

function* checkContainer({ container, path }: PlacedContainer, pod: Pod): Problems {
  const { name, image, imagePullPolicy, resources, securityContext } = container;
  // A URL may hold a credential, so it is not quoted.
  if (IMAGE_AS_URL.test(image ?? ""))
    yield neverReady(pathTo(path, "image"), "no image can be pulled by a URL", "Remove its scheme, such as https://.");
  // 256m is a slip for 256Mi. A large amount in m is valid, as Kubernetes itself writes 1.2Gi as 1288490188800m.
  const memory = String(resources?.limits?.memory);
  const bytes = parseQuantity(memory) ?? 0;
  if (memory.endsWith("m") && bytes > 0 && bytes < LEAST_MEMORY_BYTES)
    yield neverReady(
      pathTo(path, "resources", "limits", "memory"),
      "a small m stands for thousandths of a byte, and no container starts within this",
      'Write it like "256Mi".',
    );
  if (isSet(name) && !isDnsLabel(name))
    yield neverReady(
      pathTo(path, "name"),
      `no container can be called ${quote(name)}`,
      "Use at most 63 lower-case letters, digits and dashes.",
    );
  yield* checkChoice(imagePullPolicy, pathTo(path, "imagePullPolicy"), PULL_POLICIES, neverReady);
  yield* checkSeccomp(securityContext, path);
  const { runAsNonRoot, runAsUser } = { ...pod.securityContext, ...securityContext };
  if (runAsNonRoot === true && runAsUser === 0 && !isUnknown(securityContext))
    yield neverReady(
      pathTo(path, "securityContext"),
      "this runs as the user 0, which runAsNonRoot forbids",
      "Change one of the two.",
    );
}

function* checkEnv({ container, path }: PlacedContainer): Problems {
  for (const [{ name: variable, value, valueFrom }, at] of known(container.env, pathTo(path, "env"))) {
    if (isSet(variable) && !/^[ -<>-~]+$/.test(variable))
      yield neverReady(
        pathTo(at, "name"),
        "Kubernetes refuses this name",
        'Use printable ASCII without "=", and put the value into value.',
      );
    if (!isSet(valueFrom)) continue;
    if (isSet(value)) yield neverReady(at, `${quote(variable)} has both value and valueFrom`, "Keep one.");
    else
      yield* checkOneOf(
        valueFrom,
        pathTo(at, "valueFrom"),
        ["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef"],
        neverReady,
      );
    yield* checkValueFrom(valueFrom, pathTo(at, "valueFrom"));
  }
  for (const [source, at] of known(container.envFrom, pathTo(path, "envFrom")))
    for (const kind of ["configMapRef", "secretRef"] as const) {
      yield* checkGiven(source[kind], pathTo(at, kind), ["name"], neverReady);
      yield* checkName(source[kind]?.name, pathTo(at, kind, "name"));
    }
}

function* checkMounts({ container, path }: PlacedContainer): Problems {
  for (const [{ subPath }, at] of known(container.volumeMounts, pathTo(path, "volumeMounts")))
    if (/^\/|(^|\/)\.\.(\/|$)/.test(subPath ?? ""))
      yield neverReady(pathTo(at, "subPath"), "this leads out of the volume", 'Use a relative path without "..".');
}

function* checkProbes({ container, path }: PlacedContainer): Problems {
  for (const kind of PROBES) {
    const { httpGet, exec } = container[kind] ?? {};
    for (const handler of PORT_HANDLERS)
      yield* checkRange(container[kind]?.[handler]?.port, pathTo(path, kind, handler, "port"), 0, 65535, neverReady);
    yield* checkChoice(httpGet?.scheme, pathTo(path, kind, "httpGet", "scheme"), ["HTTP", "HTTPS"], neverReady);
    yield* checkGiven(exec, pathTo(path, kind, "exec"), ["command"], neverReady);
  }
}

function* checkValueFrom(valueFrom: EnvVarSource, path: string): Problems {
  for (const source of ["configMapKeyRef", "secretKeyRef"] as const) {
    yield* checkGiven(valueFrom[source], pathTo(path, source), ["name", "key"], neverReady);
    yield* checkName(valueFrom[source]?.name, pathTo(path, source, "name"));
  }
  const { fieldPath } = valueFrom.fieldRef ?? {};
  // Kubernetes still takes spec.host for spec.nodeName.
  if (!/^metadata\.(labels|annotations)\['.+'\]$|^spec\.host$/.test(fieldPath ?? ""))
    yield* checkChoice(fieldPath, pathTo(path, "fieldRef", "fieldPath"), POD_FIELDS, neverReady);
  const { resource } = valueFrom.resourceFieldRef ?? {};
  const resources = ["limits", "requests"].flatMap((side) => RESOURCES.map((each) => `${side}.${each}`));
  if (!/^(limits|requests)\.hugepages-/.test(resource ?? ""))
    yield* checkChoice(resource, pathTo(path, "resourceFieldRef", "resource"), resources, neverReady);
}
