// Every add-on. The keys are those of the public args, so the compiler finds one that is missing here.
import type { DataPlaneName } from "../args/eventing";
import type { IngressName, SourceName } from "../model/spec";
import type { Addon, DataPlaneAddon, IngressAddon } from "./addon";
import { contour } from "./contour";
import { gatewayApi } from "./gateway-api";
import { istio } from "./istio";
import { kafka, kafkaBroker, kafkaChannel, kafkaSink } from "./kafka";
import { kourier } from "./kourier";
import { ceph, github, gitlab, rabbitmq, redis } from "./sources";

export const INGRESSES: Record<IngressName, IngressAddon> = { kourier, istio, contour, "gateway-api": gatewayApi };
export const SOURCES: Record<SourceName, Addon> = { ceph, github, gitlab, kafka, rabbitmq, redis };
export const DATA_PLANES: Record<DataPlaneName, DataPlaneAddon> = {
  "kafka-broker": kafkaBroker,
  "kafka-channel": kafkaChannel,
  "kafka-sink": kafkaSink,
};

/** The source whose controller every data plane needs. Their switches are under the arg of the same name. */
export const DATA_PLANES_SOURCE: SourceName = "kafka";

/** What `serving.ingress` defaults to. It needs nothing on the cluster. */
export const DEFAULT_INGRESS: IngressName = "kourier";
/** What the Operator and Serving assume where a spec names no ingress or no class. */
export const IMPLIED_INGRESS: IngressName = "istio";
/** What OpenShift Serverless assumes in its place. */
export const OPENSHIFT_INGRESS: IngressName = "kourier";
