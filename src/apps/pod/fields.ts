// The fields that a pod can have.
import type { FieldType } from "../../core/conform";
import { overlay } from "../../core/merge";
import { all, type Fields, FLAG, NUMBER, object, objects, TEXT, TEXT_MAP, TEXTS } from "../shared/field-types";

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
export const SELECTOR = object({ matchLabels: TEXT_MAP, matchExpressions: requirements });
const nodeTerm = object(all(requirements, "matchExpressions matchFields"));
const podTerm = object({
  ...all(SELECTOR, "labelSelector namespaceSelector"),
  ...all(TEXTS, "namespaces matchLabelKeys mismatchLabelKeys"),
  topologyKey: TEXT,
});

const terms = (required: FieldType, preferred: Fields): FieldType =>
  object({
    requiredDuringSchedulingIgnoredDuringExecution: required,
    preferredDuringSchedulingIgnoredDuringExecution: objects({ weight: NUMBER, ...preferred }),
  });

/** Those that Serving allows. */
export const SERVED_POD = object({
  ...{ containers, initContainers: containers, volumes },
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
    labelSelector: SELECTOR,
    matchLabelKeys: TEXTS,
  }),
  securityContext: object({ ...runAs, fsGroup: NUMBER, supplementalGroups: { list: NUMBER } }),
  hostAliases: objects({ ip: TEXT, hostnames: TEXTS }),
  dnsConfig: object({ ...all(TEXTS, "nameservers searches"), options: objects(all(TEXT, "name value")) }),
});

const anyOf = (names: string): Fields => all("any", names);
const security = anyOf("seLinuxOptions windowsOptions appArmorProfile");

const moreOfContainers = objects({
  ...anyOf("lifecycle resizePolicy restartPolicy restartPolicyRules stdin stdinOnce tty volumeDevices"),
  ...all(object({ terminationGracePeriodSeconds: NUMBER }), "readinessProbe livenessProbe startupProbe"),
  env: objects({ valueFrom: object(anyOf("fileKeyRef")) }),
  ports: objects({ hostIP: TEXT, hostPort: NUMBER }),
  resources: object(anyOf("claims")),
  securityContext: object({ ...security, procMount: TEXT }),
  volumeMounts: objects(all(TEXT, "subPathExpr recursiveReadOnly")),
});

/** Those that Kubernetes has. Of the ones that Serving forbids, only the names are known here. */
export const WHOLE_POD = overlay(
  SERVED_POD,
  object({
    ...all(moreOfContainers, "containers initContainers"),
    ...all(NUMBER, "activeDeadlineSeconds priority terminationGracePeriodSeconds"),
    ...all(TEXT, "hostname hostnameOverride nodeName preemptionPolicy restartPolicy serviceAccount subdomain"),
    ...anyOf(
      "hostUsers os overhead readinessGates resourceClaims resources schedulingGates setHostnameAsFQDN workloadRef",
    ),
    securityContext: object({
      ...security,
      ...anyOf("fsGroupChangePolicy seLinuxChangePolicy supplementalGroupsPolicy sysctls"),
    }),
    volumes: objects({
      ...anyOf("awsElasticBlockStore azureDisk azureFile cephfs cinder downwardAPI fc flexVolume gcePersistentDisk"),
      ...anyOf("gitRepo glusterfs iscsi nfs portworxVolume rbd vsphereVolume"),
      projected: object({ sources: objects(anyOf("clusterTrustBundle podCertificate")) }),
    }),
  }),
);

export const TEMPLATE_METADATA = object({
  ...all(TEXT, "name generateName namespace"),
  ...all(TEXT_MAP, "labels annotations"),
  finalizers: TEXTS,
});
