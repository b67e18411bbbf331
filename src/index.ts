export type { AppArgs } from "./apps/shared/args";
export { BackoffPolicy, type DeliveryArgs, DeliveryFormat } from "./apps/eventing/shared/delivery";
export type { Addressable, Destination, DestinationArgs, Reference, ReferenceArgs } from "./apps/shared/destination";
export type { KnativeBrokerArgs } from "./apps/eventing/broker";
export { type KnativeServiceArgs, type TrafficTargetArgs, Visibility } from "./apps/serving/args";
export { type CanaryArgs, type SmokeTestArgs, SmokeTestMethod } from "./apps/serving/release/args";
export type {
  AppContainerArgs,
  HttpGetArgs,
  InitContainerArgs,
  MountArgs,
  RunningContainerArgs,
  ServiceProbeArgs,
  TcpSocketArgs,
} from "./apps/pod/args";
export { ImagePullPolicy, Protocol } from "./apps/pod/args";
export type { ServedTraffic } from "./apps/serving/outputs";
export { ScaleAlgorithm, type ScaleArgs, ScaleMetric } from "./apps/serving/scale";
export type { KnativeTriggerArgs } from "./apps/eventing/trigger";
export type { ChannelTemplateArgs, CloudEventOverridesArgs, FilterArgs, SourceArgs } from "./apps/eventing/shared/args";
export {
  EventMode,
  type KnativeApiServerSourceArgs,
  type ObjectKindArgs,
  type WatchedArgs,
} from "./apps/eventing/api-server-source";
export type { KnativeChannelArgs } from "./apps/eventing/channel";
export type { KnativeContainerSourceArgs } from "./apps/eventing/container-source";
export type { KnativeJobSinkArgs } from "./apps/eventing/job-sink";
export type { KafkaBrokerArgs } from "./apps/eventing/kafka-broker";
export { ContentMode, type KnativeKafkaSinkArgs } from "./apps/eventing/kafka-sink";
export {
  InitialOffset,
  type KafkaSaslArgs,
  type KafkaTlsArgs,
  type KnativeKafkaSourceArgs,
  Ordering,
} from "./apps/eventing/kafka-source";
export type { BranchArgs, KnativeParallelArgs } from "./apps/eventing/parallel";
export type { KnativePingSourceArgs } from "./apps/eventing/ping-source";
export type { KnativeResourceArgs } from "./apps/resource";
export type { KnativeSequenceArgs, Step, StepArgs } from "./apps/eventing/sequence";
export type { KnativeSinkBindingArgs, SubjectArgs } from "./apps/eventing/sink-binding";
export type { KnativeSubscriptionArgs } from "./apps/eventing/subscription";
export type { AppPodArgs, PodArgs } from "./apps/pod/pod-args";
export type { SkipChecks } from "./core/skip-checks";
export { KnativePingSource } from "./apps/components/ping-source";
export { KnativeApiServerSource } from "./apps/components/api-server-source";
export { KnativeContainerSource } from "./apps/components/container-source";
export { KnativeSinkBinding } from "./apps/components/sink-binding";
export { KnativeKafkaSource } from "./apps/components/kafka-source";
export { KnativeChannel } from "./apps/components/channel";
export { KnativeSubscription } from "./apps/components/subscription";
export { KnativeSequence } from "./apps/components/sequence";
export { KnativeParallel } from "./apps/components/parallel";
export { KnativeJobSink } from "./apps/components/job-sink";
export { KnativeKafkaSink } from "./apps/components/kafka-sink";
export { KnativeResource } from "./apps/components/resource";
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
