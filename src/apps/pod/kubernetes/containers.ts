// What Kubernetes refuses in a container, and in the security context that a container shares with its pod.
import { pathTo, quote } from "../../../core/text";
import type { Problems } from "../../../core/problems";
import { isUnknown } from "../../../core/unknown";
import { checkOneOf, isSet, neverReady } from "../../shared/field-checks";
import type { Container, EnvVar } from "../../shared/specs";
import { PULL_POLICIES } from "../args";
import { PORT_HANDLERS, PROBES } from "../containers";
import { checkAmounts, resourceField } from "./resources";
import {
  all,
  choice,
  fields,
  form,
  objectName,
  pathInside,
  podField,
  range,
  refuse,
  required,
  type Rule,
  shortName,
  unique,
  unlessEmpty,
} from "./rules";

type SecurityContext = NonNullable<Container["securityContext"]>;
type Seccomp = NonNullable<SecurityContext["seccompProfile"]>;

/** An image such as `https://…`. The scheme `ko://` is allowed, as it marks an image that a build will fill in. */
export const IMAGE_AS_URL = /^(?!ko:)\w+:\/\//;

/** The fields of its pod that a variable can read by `fieldRef`, besides a label or an annotation. */
const POD_FIELDS = [
  ...["name", "namespace", "uid"].map((field) => `metadata.${field}`),
  ...["nodeName", "serviceAccountName"].map((field) => `spec.${field}`),
  ...["hostIP", "hostIPs", "podIP", "podIPs"].map((field) => `status.${field}`),
];

const SOURCES = ["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef"] as const;

function* oneSource({ name, value, valueFrom }: EnvVar, path: string): Problems {
  if (!isSet(valueFrom)) return;
  if (isSet(value)) yield neverReady(path, `${quote(name)} has both value and valueFrom`, "Keep one.");
  else if (!("fileKeyRef" in valueFrom)) yield* checkOneOf(valueFrom, pathTo(path, "valueFrom"), SOURCES, neverReady);
}

// The name is not quoted, as the mistake may be that it holds the value.
const variableName = refuse<string>(
  (name) => !/^[ -<>-~]*$/.test(name),
  "Kubernetes refuses this name",
  'Use printable ASCII without "=", and put the value into value.',
);

const dataKey = form(
  "key of a Secret or a ConfigMap",
  (key) => /^(?!\.$|\.\.)[-.\w]{0,253}$/.test(key),
  "Use letters, digits, dashes, dots and underscores.",
);

const portName = form(
  "name of a port",
  (name) => /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(-[a-z\d]+)*$/.test(name),
  "Use at most 15 lower-case letters, digits and dashes. Write a port's number without quotes.",
);

/** Zero is left to the rule that requires a port. */
const port: Rule<string | number> = (value, path) =>
  typeof value === "string" ? unlessEmpty(portName)(value, path) : range(0, 65535)(value, path);

const probe = fields({
  [`${PORT_HANDLERS.join("|")}.port`]: port,
  "httpGet.scheme": choice("HTTP", "HTTPS"),
  "httpGet.httpHeaders.*": required("name"),
  "httpGet.httpHeaders.*.name": refuse<string>(
    (name) => !/^[-A-Za-z\d]*$/.test(name),
    "Kubernetes refuses this name of a header",
    "Use letters, digits and dashes.",
  ),
  exec: refuse<{ command?: string[] }>(({ command }) => !command?.length, "this is required", "Add it.", "command"),
  terminationGracePeriodSeconds: range(1),
});

export const seccompProfile = all(
  required("type"),
  fields({
    type: choice("RuntimeDefault", "Localhost", "Unconfined"),
    localhostProfile: pathInside("the kubelet's profiles"),
  }),
  refuse<Seccomp>(
    ({ type, localhostProfile: file }) =>
      isSet(type) && !isUnknown(file) && (type === "Localhost") !== (file !== undefined),
    "the type Localhost needs this, and no other type takes it",
    "Set both, or neither.",
    "localhostProfile",
  ),
);

export function escalates({ privileged, capabilities }: SecurityContext): boolean {
  return privileged === true || capabilities?.add?.includes("CAP_SYS_ADMIN") === true;
}

export const checkContainer = fields({
  name: unlessEmpty(shortName("container")),
  // A URL may hold a credential, so it is not quoted.
  image: refuse<string>(
    (image) => IMAGE_AS_URL.test(image),
    "no image can be pulled by a URL",
    "Remove its scheme, such as https://.",
  ),
  imagePullPolicy: choice(...PULL_POLICIES),
  resources: checkAmounts,
  securityContext: refuse<SecurityContext>(
    (context) => context.allowPrivilegeEscalation === false && escalates(context),
    "a container that is privileged or has CAP_SYS_ADMIN can always gain privileges",
    "Remove one of the two.",
    "allowPrivilegeEscalation",
  ),
  "securityContext.seccompProfile": seccompProfile,
  "env.*": oneSource,
  "env.*.name": variableName,
  "env.*.valueFrom": fields({
    "configMapKeyRef|secretKeyRef": all(required("name", "key"), fields({ name: objectName, key: dataKey })),
    fieldRef: podField(...POD_FIELDS),
    resourceFieldRef: resourceField,
  }),
  "envFrom.*.prefix": variableName,
  "envFrom.*.configMapRef|secretRef": all(required("name"), fields({ name: objectName })),
  "volumeMounts.*.subPath|subPathExpr": pathInside("the volume"),
  [PROBES.join("|")]: probe,
  "readinessProbe.terminationGracePeriodSeconds": refuse(isSet, "a readiness probe ends no container", "Remove it."),
});

/** For the containers whose ports reach Kubernetes as they are. Serving replaces those of the container that takes the requests. */
export const checkPorts = fields({
  ports: unique("name", "port"),
  "ports.*": required("containerPort"),
  "ports.*.name": unlessEmpty(portName),
  "ports.*.protocol": choice("TCP", "UDP", "SCTP"),
});
