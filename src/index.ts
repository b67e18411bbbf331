export type {
  AppArgs,
  DeliveryArgs,
  Destination,
  DestinationArgs,
  KnativeBrokerArgs,
  KnativeServiceArgs,
  KnativeTriggerArgs,
  Reference,
  ReferenceArgs,
  ScaleArgs,
  TrafficTargetArgs,
} from "./apps/args";
export { BackoffPolicy, Visibility } from "./apps/args";
export { KnativeBroker } from "./apps/broker";
export { KnativeService } from "./apps/service";
export { KnativeTrigger } from "./apps/trigger";
export type { ComponentArgs, DisruptionBudgetArgs, ServiceAccountArgs, ServiceArgs } from "./args/part";
export type { EventingArgs, KafkaArgs, KafkaReleaseArgs, SourcesArgs } from "./args/eventing";
export type { MetricsArgs, ObservabilityArgs, TracesArgs } from "./args/observability";
export { MetricsProtocol, TracesProtocol } from "./args/observability";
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
} from "./args/serving";
export { ExternalTrafficPolicy, Ingress, ServiceType } from "./args/serving";
export type { KnativeStackArgs, OperatorArgs, RegistryArgs, ReleaseArgs } from "./args/stack";
export { PodSecurity } from "./args/stack";
export type {
  ContainerArgs,
  ProbeArgs,
  ResourcesArgs,
  SchedulingArgs,
  SecurityContextArgs,
  WorkloadArgs,
} from "./args/workload";
export { KnativeStack } from "./stack";
