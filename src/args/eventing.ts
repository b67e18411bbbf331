import type * as pulumi from "@pulumi/pulumi";
import type { EventingSections, EventingWorkloads } from "./completions";
import type { ComponentArgs } from "./part";

/** The event sources that the Operator bundles. Each is off unless set. */
export interface SourcesArgs {
  /** Ceph bucket notifications. */
  readonly ceph?: boolean;
  /** GitHub webhooks. */
  readonly github?: boolean;
  /** GitLab webhooks. */
  readonly gitlab?: boolean;
  /** Kafka topics. The source alone: the broker, channel and sink come through `additionalManifests`. */
  readonly kafka?: boolean;
  /** RabbitMQ queues. */
  readonly rabbitmq?: boolean;
  /** Redis streams. */
  readonly redis?: boolean;
}

/** Knative Eventing: brokers, triggers and event sources. */
export interface EventingArgs extends ComponentArgs<EventingSections, EventingWorkloads> {
  /** The extra sources to install. On a swap the new one is up before the old one goes. */
  readonly sources?: SourcesArgs;
  /**
   * The class of a Broker that names none.
   *
   * @default "MTChannelBasedBroker"
   */
  readonly defaultBrokerClass?: pulumi.Input<string>;
}
