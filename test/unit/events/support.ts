// Plans an application of one of Eventing's kinds. It is called app, and has the fewest args that its kind needs.
import { APP_KINDS } from "../../../src/apps/kinds";
import { planApp } from "../pipeline";

const sink = "http://sink.shop";
const bootstrapServers = ["kafka:9092"];

export const LEAST_ARGS = {
  Broker: {},
  Trigger: { broker: "events", subscriber: sink },
  Channel: {},
  Subscription: { channel: { apiVersion: "messaging.knative.dev/v1", kind: "Channel", name: "in" }, subscriber: sink },
  Sequence: { steps: [sink] },
  Parallel: { branches: [{ subscriber: sink }] },
  PingSource: { schedule: "0 3 * * *", sink },
  ApiServerSource: { resources: [{ apiVersion: "v1", kind: "Pod" }], sink },
  ContainerSource: { image: "app:1", sink },
  SinkBinding: { subject: { apiVersion: "apps/v1", kind: "Deployment", name: "worker" }, sink },
  KafkaSource: { bootstrapServers, topics: ["orders"], sink },
  JobSink: { image: "app:1" },
  KafkaSink: { bootstrapServers, topic: "orders" },
};

export const recordOf = (kind: string) => APP_KINDS.find((each) => each.kind === kind)!;

export const app = (kind: keyof typeof LEAST_ARGS, args = {}, facts = {}): any =>
  planApp(
    recordOf(kind),
    { ...LEAST_ARGS[kind], ...args },
    { resourceName: "app", defaultNamespace: "shop", ...facts },
  );
