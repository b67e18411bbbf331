// The run-time shape of the args: JavaScript and stack config have no compiler.
import { z } from "zod";
import type { ComponentArgs, DisruptionBudgetArgs, ServiceAccountArgs, ServiceArgs } from "./component";
import type { EventingArgs, SourcesArgs } from "./eventing";
import { Ingress, ServiceType } from "./serving";
import type * as serving from "./serving";
import type { KnativeStackArgs, OperatorArgs, RegistryArgs, ReleaseArgs } from "./stack";
import { UNKNOWN, UNKNOWN_OBJECT } from "./unknown";
import * as is from "./values";
import { byName, fields, input } from "./values";
import type { ContainerArgs, ProbeArgs, ResourcesArgs, SchedulingArgs, WorkloadArgs } from "./workload";

/** Makes the compiler insist that a shape has exactly the fields of its public interface. */
type Of<Args> = Record<keyof Args, z.ZodType>;

const count = input(is.whole(0));
const positive = input(is.whole(1));

const probe = input(
  fields({
    initialDelaySeconds: count,
    periodSeconds: positive,
    timeoutSeconds: positive,
    successThreshold: positive,
    failureThreshold: positive,
    terminationGracePeriodSeconds: positive,
  } satisfies Of<ProbeArgs>),
  UNKNOWN_OBJECT,
);

const containerFields = {
  image: input(is.matching("\\S+", "an image reference")),
  resources: input(
    fields({ requests: is.mapOf(is.anyText), limits: is.mapOf(is.anyText) } satisfies Of<ResourcesArgs>),
    UNKNOWN_OBJECT,
  ),
  env: is.listOf(
    input(fields({ name: is.text, value: is.anyText, valueFrom: is.crdObject }), UNKNOWN_OBJECT),
    UNKNOWN_OBJECT,
  ),
  readinessProbe: probe,
  livenessProbe: probe,
} satisfies Of<ContainerArgs>;

const schedulingFields = {
  nodeSelector: is.labels,
  tolerations: is.crdObjects,
  affinity: is.crdObject,
  topologySpreadConstraints: is.crdObjects,
} satisfies Of<SchedulingArgs>;

const container = fields(containerFields);
const scheduling = fields(schedulingFields);
const workload = fields({
  ...containerFields,
  ...schedulingFields,
  replicas: count,
  labels: is.labels,
  annotations: is.annotations,
  hostNetwork: input(is.flag),
  containers: byName(container),
} satisfies Of<WorkloadArgs>);

const partFields = {
  enabled: is.flag,
  version: is.version,
  namespace: is.namespaceName,
  createNamespace: is.flag,
  namespaceLabels: is.labels,
  namespaceAnnotations: is.annotations,
  workloads: byName(workload),
};

const componentFields = {
  ...partFields,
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
  additionalManifests: z.array(is.plainText, { error: "a list" }),
  spec: is.crdObject,
} satisfies Of<ComponentArgs>;

const name = input(is.objectName);
const nodePort = input(is.whole(1, 65535));
const internalTls = fields({ issuer: name } satisfies Of<serving.InternalTlsArgs>);
const gateway = fields({
  name,
  namespace: input(is.namespaceName),
  service: name,
  selector: is.labels,
  servers: is.crdObjects,
} satisfies Of<serving.IstioGatewayArgs>);

const servingShape = fields({
  ...componentFields,
  ingress: z.enum(Ingress),
  ingressClass: is.text,
  kourier: fields({
    serviceType: input(z.enum(ServiceType)),
    loadBalancerIp: input(is.matching("(\\d{1,3}\\.){3}\\d{1,3}|[\\da-fA-F]*:[\\da-fA-F:.]+", "an IP address")),
    httpNodePort: nodePort,
    httpsNodePort: nodePort,
  } satisfies Of<serving.KourierArgs>),
  istio: fields({
    namespace: input(is.namespaceName),
    externalGateway: gateway,
    localGateway: gateway,
  } satisfies Of<serving.IstioArgs>),
  domain: input(is.domainName),
  domainTemplate: is.text,
  registryCa: fields({ configMap: name, secret: name } satisfies Of<serving.RegistryCaArgs>),
  tls: fields({
    external: fields({
      issuer: name,
      secret: input(is.secretName),
      redirectHttp: input(is.flag),
      wildcardNamespaceSelector: input(
        fields({ matchLabels: is.labels, matchExpressions: is.crdObjects }),
        UNKNOWN_OBJECT,
      ),
    } satisfies Of<serving.ExternalTlsArgs>),
    clusterLocal: internalTls,
    systemInternal: internalTls,
  } satisfies Of<serving.TlsArgs>),
} satisfies Of<serving.ServingArgs>);

const sourceFields = {
  ceph: is.flag,
  github: is.flag,
  gitlab: is.flag,
  kafka: is.flag,
  rabbitmq: is.flag,
  redis: is.flag,
} satisfies Of<SourcesArgs>;

export const SOURCES = Object.keys(sourceFields) as (keyof SourcesArgs)[];

const eventingShape = fields({
  ...componentFields,
  sources: fields(sourceFields),
  defaultBrokerClass: is.text,
} satisfies Of<EventingArgs>);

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

export const stackShape = fields({
  version: is.version,
  replicas: positive,
  scheduling,
  registry,
  operator: fields({ ...partFields, release } satisfies Of<OperatorArgs>),
  serving: servingShape,
  eventing: eventingShape,
  adopt: is.flag,
  skipChecks: z.array(is.plainText, { error: "a list" }),
  timeoutSeconds: is.whole(1, 86_400),
} satisfies Of<KnativeStackArgs>);

/** Args as plain, checked data. A value that is not known yet is a stand-in from `./unknown`. */
export type Settings = z.output<typeof stackShape>;
export type ServingSettings = z.output<typeof servingShape>;
export type EventingSettings = z.output<typeof eventingShape>;
/** The settings of either component: the fields of the other one are absent. */
export type ComponentSettings = ServingSettings & EventingSettings;
export type WorkloadSettings = z.output<typeof workload>;
export type ContainerSettings = z.output<typeof container>;
export type SchedulingSettings = z.output<typeof scheduling>;
export type RegistrySettings = z.output<typeof registry>;
export type ReleaseSettings = z.output<typeof release>;

/** Applies `wrap` to each of the args that may be an Output, and leaves those that must be plain. */
export function mapInputs(
  args: unknown,
  wrap: (value: unknown) => unknown,
  shape: z.core.$ZodType = stackShape,
): unknown {
  if (shape instanceof z.ZodOptional) return mapInputs(args, wrap, shape.unwrap());
  if (is.takesOutput(shape)) return wrap(args);
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const inner = (key: string): z.core.$ZodType =>
    (shape instanceof z.ZodRecord && shape.valueType) || (shape instanceof z.ZodObject && shape.shape[key]) || z.any();
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, mapInputs(value, wrap, inner(key))]));
}
