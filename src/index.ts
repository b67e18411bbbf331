export type { AppArgs } from "./apps/args";
export { BackoffPolicy, type DeliveryArgs } from "./apps/delivery";
export type { Addressable, Destination, DestinationArgs, Reference, ReferenceArgs } from "./apps/destination";
export type { KnativeBrokerArgs } from "./apps/kinds/broker";
export {
  type CanaryArgs,
  type KnativeServiceArgs,
  type TrafficTargetArgs,
  Visibility,
} from "./apps/kinds/service/args";
export type {
  AppContainerArgs,
  InitContainerArgs,
  MountArgs,
  RunningContainerArgs,
  ServiceProbeArgs,
} from "./apps/kinds/service/container-args";
export { ImagePullPolicy, Protocol } from "./apps/kinds/service/container-args";
export type { ServedTraffic } from "./apps/kinds/service/outputs";
export { ScaleAlgorithm, type ScaleArgs, ScaleMetric } from "./apps/kinds/service/scale";
export type { KnativeTriggerArgs } from "./apps/kinds/trigger";
export { KnativeBroker } from "./apps/components/broker";
export { KnativeService } from "./apps/components/service";
export { KnativeTrigger } from "./apps/components/trigger";
export type { ComponentArgs, DisruptionBudgetArgs, ServiceAccountArgs, ServiceArgs } from "./stack/args/part";
export type { EventingArgs, KafkaArgs, KafkaReleaseArgs, SourcesArgs } from "./stack/args/eventing";
export type { MetricsArgs, ObservabilityArgs, TracesArgs } from "./stack/args/observability";
export { MetricsProtocol, TracesProtocol } from "./stack/args/observability";
export type {
  ExternalTlsArgs,
  GatewayApiArgs,
  GatewayArgs,
  InternalTlsArgs,
  IstioArgs,
  IstioGatewayArgs,
  KourierArgs,
  RegistryCaArgs,
  ServingArgs,
  TlsArgs,
} from "./stack/args/serving";
export { ExternalTrafficPolicy, Ingress, ServiceType } from "./stack/args/serving";
export type { KnativeStackArgs, OperatorArgs, RegistryArgs, ReleaseArgs } from "./stack/args/stack";
export { PodSecurity } from "./stack/args/stack";
export type {
  ContainerArgs,
  ProbeArgs,
  ResourcesArgs,
  SchedulingArgs,
  SecurityContextArgs,
  WorkloadArgs,
} from "./stack/args/workload";
export { KnativeStack } from "./stack/install/stack";
