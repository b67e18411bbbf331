// The fields that a Service's spec can have. Where the CRD takes any, Serving drops those that it does not know, so they are here too.
import { conformer, type FieldType } from "../../../core/conform";
import type { Data } from "../../../core/data";
import type { Problem } from "../../../core/problems";

const TEXT = "string";
const NUMBER = "integer";
const FLAG = "boolean";
const TEXTS: FieldType = { list: TEXT };
const TEXT_MAP: FieldType = { map: TEXT };

type Fields = Record<string, FieldType>;

const object = (fields: Fields, ...required: string[]): FieldType => ({ fields, required });
const objects = (fields: Fields, ...required: string[]): FieldType => ({ list: object(fields, ...required) });

/** Fields of one type, with spaces between their names. */
function all(type: FieldType, names: string): Fields {
  return Object.fromEntries(names.split(" ").map((name) => [name, type]));
}

const named = { name: TEXT, optional: FLAG } as const;
const fieldRef = object(all(TEXT, "apiVersion fieldPath"), "fieldPath");
const resourceFieldRef = object({ ...all(TEXT, "containerName resource"), divisor: "int-or-string" }, "resource");
const seccompProfile = object(all(TEXT, "type localhostProfile"), "type");
const runAs = { ...all(NUMBER, "runAsUser runAsGroup"), runAsNonRoot: FLAG, seccompProfile } as const;

const probe = object({
  exec: object({ command: TEXTS }),
  grpc: object({ port: NUMBER, service: TEXT }),
  httpGet: object({
    ...all(TEXT, "host path scheme"),
    port: "int-or-string",
    httpHeaders: objects(all(TEXT, "name value"), "name", "value"),
  }),
  tcpSocket: object({ host: TEXT, port: "int-or-string" }),
  ...all(NUMBER, "initialDelaySeconds periodSeconds timeoutSeconds failureThreshold successThreshold"),
});

const containers = objects({
  ...all(TEXT, "name image imagePullPolicy workingDir terminationMessagePath terminationMessagePolicy"),
  ...all(TEXTS, "command args"),
  ...all(probe, "readinessProbe livenessProbe startupProbe"),
  env: objects({
    ...all(TEXT, "name value"),
    valueFrom: object({
      ...all(object({ ...named, key: TEXT }, "key"), "configMapKeyRef secretKeyRef"),
      fieldRef,
      resourceFieldRef,
    }),
  }),
  envFrom: objects({ ...all(object(named), "configMapRef secretRef"), prefix: TEXT }),
  ports: objects({ containerPort: NUMBER, ...all(TEXT, "name protocol") }),
  resources: object(all({ map: "int-or-string" }, "requests limits")),
  securityContext: object({
    ...runAs,
    ...all(FLAG, "allowPrivilegeEscalation privileged readOnlyRootFilesystem"),
    capabilities: object(all(TEXTS, "add drop")),
  }),
  volumeMounts: objects({ ...all(TEXT, "name mountPath subPath mountPropagation"), readOnly: FLAG }),
});

const items = objects({ ...all(TEXT, "key path"), mode: NUMBER });

const volumes = objects({
  name: TEXT,
  configMap: object({ ...named, items, defaultMode: NUMBER }),
  secret: object({ secretName: TEXT, optional: FLAG, items, defaultMode: NUMBER }),
  projected: object({
    defaultMode: NUMBER,
    sources: objects({
      ...all(object({ ...named, items }), "configMap secret"),
      downwardAPI: object({ items: objects({ path: TEXT, mode: NUMBER, fieldRef, resourceFieldRef }) }),
      serviceAccountToken: object({ ...all(TEXT, "audience path"), expirationSeconds: NUMBER }),
    }),
  }),
  emptyDir: object({ medium: TEXT, sizeLimit: "int-or-string" }),
  persistentVolumeClaim: object({ claimName: TEXT, readOnly: FLAG }),
  hostPath: object(all(TEXT, "path type")),
  image: object(all(TEXT, "reference pullPolicy")),
  csi: object({
    ...all(TEXT, "driver fsType"),
    readOnly: FLAG,
    volumeAttributes: TEXT_MAP,
    nodePublishSecretRef: object({ name: TEXT }),
  }),
  ephemeral: object({ volumeClaimTemplate: "any" }),
});

const requirements = objects({ ...all(TEXT, "key operator"), values: TEXTS });
const selector = object({ matchLabels: TEXT_MAP, matchExpressions: requirements });
const nodeTerm = object(all(requirements, "matchExpressions matchFields"));
const podTerm = object({
  ...all(selector, "labelSelector namespaceSelector"),
  ...all(TEXTS, "namespaces matchLabelKeys mismatchLabelKeys"),
  topologyKey: TEXT,
});

const terms = (required: FieldType, preferred: Fields): FieldType =>
  object({
    requiredDuringSchedulingIgnoredDuringExecution: required,
    preferredDuringSchedulingIgnoredDuringExecution: objects({ weight: NUMBER, ...preferred }),
  });

const pod = object({
  ...{ containers, initContainers: containers, volumes },
  ...all(NUMBER, "containerConcurrency timeoutSeconds responseStartTimeoutSeconds idleTimeoutSeconds"),
  ...all(TEXT, "serviceAccountName priorityClassName runtimeClassName schedulerName dnsPolicy"),
  ...all(FLAG, "automountServiceAccountToken enableServiceLinks hostIPC hostNetwork hostPID shareProcessNamespace"),
  imagePullSecrets: objects({ name: TEXT }),
  nodeSelector: TEXT_MAP,
  affinity: object({
    nodeAffinity: terms(object({ nodeSelectorTerms: { list: nodeTerm } }), { preference: nodeTerm }),
    ...all(terms({ list: podTerm }, { podAffinityTerm: podTerm }), "podAffinity podAntiAffinity"),
  }),
  tolerations: objects({ ...all(TEXT, "key operator value effect"), tolerationSeconds: NUMBER }),
  topologySpreadConstraints: objects({
    ...all(NUMBER, "maxSkew minDomains"),
    ...all(TEXT, "topologyKey whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy"),
    labelSelector: selector,
    matchLabelKeys: TEXTS,
  }),
  securityContext: object({ ...runAs, fsGroup: NUMBER, supplementalGroups: { list: NUMBER } }),
  hostAliases: objects({ ip: TEXT, hostnames: TEXTS }),
  dnsConfig: object({ ...all(TEXTS, "nameservers searches"), options: objects(all(TEXT, "name value")) }),
});

const SERVICE_FIELDS = object({
  template: object({
    metadata: object({
      ...all(TEXT, "name generateName namespace"),
      ...all(TEXT_MAP, "labels annotations"),
      finalizers: TEXTS,
    }),
    spec: pod,
  }),
  traffic: objects({ ...all(TEXT, "revisionName tag"), latestRevision: FLAG, percent: NUMBER }),
});

/** Fields that people bring along from a Deployment, each with what to do instead where there is a way. */
const NOT_ALLOWED = new Map(
  Object.entries({
    "Remove it.": [
      "activeDeadlineSeconds appArmorProfile fsGroupChangePolicy hostIP hostPort hostname lifecycle nfs nodeName priority",
      "procMount readinessGates restartPolicy seLinuxOptions stdin subPathExpr subdomain sysctls tty volumeDevices windowsOptions",
    ].join(" "),
    "Remove it. A pod's grace period is the Service's timeoutSeconds.": "terminationGracePeriodSeconds",
    "Set scale.min and scale.max.": "replicas",
    "Use serviceAccountName.": "serviceAccount",
    "Put it into podSecurityContext.": "fsGroup supplementalGroups",
    "Put it among the sources of a projected volume.": "downwardAPI",
  }).flatMap(([fix, names]) => names.split(" ").map((name) => [name, fix] as const)),
);

const conform = conformer({
  ifUnknown(key) {
    const fix = NOT_ALLOWED.get(key);
    return fix ? { cause: "Serving does not allow this field here", fix } : { cause: "a Service has no such field" };
  },
});

/** The problems have the paths of the rendered object. */
export function conformService(spec: Data, problems: Problem[]): Data {
  return conform(spec, SERVICE_FIELDS, "spec", problems);
}
