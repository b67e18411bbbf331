// The shape of the args, which is checked at run time because JavaScript and stack config have no compiler.
import { z } from "zod";
import { containerShapes } from "../../core/container";
import { byName, fields, input, inputObject, keysOf, type Of } from "../../core/shapes";
import { UNKNOWN } from "../../core/unknown";
import type { EventingArgs, KafkaArgs, KafkaReleaseArgs } from "./eventing";
import {
  type MetricsArgs,
  MetricsProtocol,
  type ObservabilityArgs,
  type TracesArgs,
  TracesProtocol,
} from "./observability";
import type { ComponentArgs, DisruptionBudgetArgs, ServiceAccountArgs, ServiceArgs } from "./part";
import type * as serving from "./serving";
import { ExternalTrafficPolicy, Ingress, ServiceType } from "./serving";
import { type KnativeStackArgs, type OperatorArgs, PodSecurity, type RegistryArgs, type ReleaseArgs } from "./stack";
import * as is from "./values";
import type { ContainerArgs, ProbeArgs, SchedulingArgs, SecurityContextArgs, WorkloadArgs } from "./workload";

const count = input(is.whole(0));
const positive = input(is.whole(1));
const name = input(is.objectName);

const probe = inputObject(
  fields({
    initialDelaySeconds: count,
    periodSeconds: positive,
    timeoutSeconds: positive,
    successThreshold: positive,
    failureThreshold: positive,
    terminationGracePeriodSeconds: positive,
  } satisfies Of<ProbeArgs>),
);

const containerFields = {
  ...containerShapes,
  readinessProbe: probe,
  livenessProbe: probe,
} satisfies Of<ContainerArgs>;

const schedulingFields = {
  nodeSelector: is.labels,
  tolerations: is.crdObjects,
  affinity: is.crdObject,
  topologySpreadConstraints: is.crdObjects,
};

const profile = inputObject(
  fields({ type: input(z.enum(["RuntimeDefault", "Localhost", "Unconfined"])), localhostProfile: is.text }),
);
const securityContext = fields({
  runAsUser: count,
  runAsGroup: count,
  runAsNonRoot: input(is.flag),
  readOnlyRootFilesystem: input(is.flag),
  allowPrivilegeEscalation: input(is.flag),
  capabilities: inputObject(fields({ add: is.listOf(is.text, UNKNOWN), drop: is.listOf(is.text, UNKNOWN) })),
  seccompProfile: profile,
  appArmorProfile: profile,
  seLinuxOptions: inputObject(fields({ user: is.text, role: is.text, type: is.text, level: is.text })),
  fsGroup: count,
  supplementalGroups: is.listOf(count, UNKNOWN),
} satisfies Of<SecurityContextArgs>);

const podFields = { ...schedulingFields, hostNetwork: input(is.flag) };
const overrideFields = { replicas: count, labels: is.labels, annotations: is.annotations, ...podFields };

// Rendering, checks and `import` go by these lists, so a new field of a workload needs only its type and its shape.
export const CONTAINER_FIELDS = keysOf(containerFields);
export const SCHEDULING_FIELDS = keysOf(schedulingFields);
/** The fields that a pod's spec has under the same name. */
export const POD_FIELDS = keysOf(podFields);
/** The fields that an entry of `spec.workloads` has under the same name. */
export const OVERRIDE_FIELDS = keysOf(overrideFields);

const container = fields(containerFields);
const scheduling = fields({ ...schedulingFields, priorityClassName: name } satisfies Of<SchedulingArgs>);
const workload = fields({
  ...containerFields,
  ...overrideFields,
  priorityClassName: name,
  maxReplicas: positive,
  securityContext: inputObject(securityContext),
  containers: byName(container),
} satisfies Of<WorkloadArgs>);

const operatorAndPartFields = {
  enabled: is.flag,
  version: is.version,
  namespace: is.namespaceName,
  createNamespace: is.flag,
  namespaceLabels: is.labels,
  namespaceAnnotations: is.annotations,
  workloads: byName(workload),
};

const partFields = {
  ...operatorAndPartFields,
  name: is.objectName,
  labels: is.labels,
  annotations: is.annotations,
  replicas: positive,
  config: is.config,
  services: byName(
    fields({ labels: is.labels, annotations: is.annotations, selector: is.labels } satisfies Of<ServiceArgs>),
  ),
  serviceAccounts: byName(fields({ annotations: is.annotations } satisfies Of<ServiceAccountArgs>)),
  disruptionBudgets: byName(
    fields({ minAvailable: is.intOrPercent, maxUnavailable: is.intOrPercent } satisfies Of<DisruptionBudgetArgs>),
  ),
  additionalManifests: is.plainTexts,
  spec: is.crdObject,
} satisfies Of<ComponentArgs>;

const nodePort = input(is.whole(1, 65535));
const internalTls = fields({ issuer: name } satisfies Of<serving.InternalTlsArgs>);
const gateway = fields({
  name,
  namespace: input(is.namespaceName),
  service: name,
  selector: is.labels,
  servers: is.crdObjects,
} satisfies Of<serving.IstioGatewayArgs>);
const apiGateway = fields({
  name,
  namespace: input(is.namespaceName),
  className: name,
  service: input(is.serviceName),
} satisfies Of<serving.GatewayArgs>);

const servingFields = {
  ...partFields,
  ingressClass: is.text,
  kourier: fields({
    serviceType: input(z.enum(ServiceType)),
    loadBalancerIp: is.text,
    httpNodePort: nodePort,
    httpsNodePort: nodePort,
    externalTrafficPolicy: input(z.enum(ExternalTrafficPolicy)),
    loadBalancerSourceRanges: is.listOf(input(is.network), UNKNOWN),
  } satisfies Of<serving.KourierArgs>),
  istio: fields({
    namespace: input(is.namespaceName),
    externalGateway: gateway,
    localGateway: gateway,
  } satisfies Of<serving.IstioArgs>),
  gatewayApi: fields({ externalGateway: apiGateway, localGateway: apiGateway } satisfies Of<serving.GatewayApiArgs>),
  domain: input(is.domainName),
  domainTemplate: is.text,
  registryCa: fields({ configMap: name, secret: name } satisfies Of<serving.RegistryCaArgs>),
  tls: fields({
    external: fields({
      issuer: name,
      secret: input(is.secretName),
      redirectHttp: input(is.flag),
      wildcardNamespaceSelector: inputObject(fields({ matchLabels: is.labels, matchExpressions: is.crdObjects })),
    } satisfies Of<serving.ExternalTlsArgs>),
    clusterLocal: internalTls,
    systemInternal: internalTls,
  } satisfies Of<serving.TlsArgs>),
} satisfies Of<Omit<serving.ServingArgs, "ingress">>;

const kafka = fields({
  broker: is.flag,
  channel: is.flag,
  sink: is.flag,
  bootstrapServers: is.servers,
  authSecret: name,
  partitions: positive,
  replicationFactor: input(is.whole(1, 32_767)),
  release: fields({ baseUrl: is.plainText } satisfies Of<KafkaReleaseArgs>),
} satisfies Of<KafkaArgs>);

const eventingFields = { ...partFields, kafka, defaultBrokerClass: is.text } satisfies Of<
  Omit<EventingArgs, "sources">
>;

const release = fields({
  baseUrl: is.plainText,
  file: is.plainText,
  sha256: is.matching("(sha256:)?[\\da-fA-F]{64}", "64 hexadecimal digits"),
} satisfies Of<ReleaseArgs>);

const registry = fields({
  mirror: input(is.imagePrefix),
  rewrites: is.mapOf(input(is.imagePrefix), is.imagePrefix),
  pullSecrets: is.listOf(name, UNKNOWN),
  dockerConfigJson: input(
    z.preprocess((value) => (typeof value === "object" ? JSON.stringify(value) : value), is.plainText),
  ),
} satisfies Of<RegistryArgs>);

const observability = fields({
  metrics: fields({ protocol: input(z.enum(MetricsProtocol)), endpoint: is.text } satisfies Of<MetricsArgs>),
  traces: fields({
    protocol: input(z.enum(TracesProtocol)),
    endpoint: is.text,
    samplingRate: input(is.share),
  } satisfies Of<TracesArgs>),
} satisfies Of<ObservabilityArgs>);

const stackFields = {
  version: is.version,
  replicas: positive,
  scheduling,
  podSecurity: z.enum(PodSecurity),
  registry,
  observability,
  operator: fields({ ...operatorAndPartFields, release } satisfies Of<OperatorArgs>),
  adopt: is.flag,
  skipChecks: is.plainTexts,
  timeoutSeconds: is.whole(1, 86_400),
} satisfies Of<Omit<KnativeStackArgs, "serving" | "eventing">>;

/** The names of the ingresses and sources are passed in, so that a new add-on needs no line here. */
export function stackShape(ingresses: string[], sources: string[]): z.ZodType<Settings> {
  const switches = fields(Object.fromEntries(sources.map((source) => [source, is.flag])));
  return fields({
    ...stackFields,
    serving: fields({ ...servingFields, ingress: z.enum([...ingresses, Ingress.External] as Ingress[]) }),
    eventing: fields({ ...eventingFields, sources: switches }),
  });
}

type Parsed<Fields> = { [Key in keyof Fields]?: z.output<Fields[Key]> };

/** Args as plain, checked data. A value that is not known yet is a stand-in from `./unknown`. */
export type Settings = Parsed<typeof stackFields> & { serving?: PartSettings; eventing?: PartSettings };
/** The settings of Serving or of Eventing: each lacks the fields that only the other has. */
export type PartSettings = Parsed<typeof servingFields & typeof eventingFields> &
  Pick<serving.ServingArgs & EventingArgs, "ingress" | "sources">;
export type WorkloadSettings = z.output<typeof workload>;
export type ContainerSettings = z.output<typeof container>;
export type SchedulingSettings = z.output<typeof scheduling>;
export type RegistrySettings = z.output<typeof registry>;
export type ReleaseSettings = z.output<typeof release>;

/** Applies `wrap` to each of the args that may be an Output, and leaves those that must be plain. */
export function mapInputs(
  args: unknown,
  wrap: (value: unknown) => unknown,
  shape: z.core.$ZodType = stackShape([], []),
): unknown {
  if (shape instanceof z.ZodOptional) return mapInputs(args, wrap, shape.unwrap());
  if ("takesOutput" in shape) return wrap(args);
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const inner = (key: string): z.core.$ZodType =>
    (shape instanceof z.ZodRecord && shape.valueType) || (shape instanceof z.ZodObject && shape.shape[key]) || z.any();
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, mapInputs(value, wrap, inner(key))]));
}
