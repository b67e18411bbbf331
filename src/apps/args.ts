import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { KnativeBroker } from "./broker";
import type { KnativeService } from "./service";

/** What a Service, a Broker and a Trigger have in common. */
export interface AppArgs {
  /**
   * The object's name on the cluster. A change deletes the object, and then makes the new one.
   *
   * @default the resource's name
   */
  readonly name?: string;
  /**
   * The namespace, which must exist. A change deletes the object, and then makes the new one.
   *
   * @default a Trigger's is its Broker's; otherwise the provider's `namespace`, and then "default"
   */
  readonly namespace?: pulumi.Input<string>;
  /** The object's labels. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's annotations. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's raw spec, merged last. Objects merge deeply, and lists are replaced, except a Service's `containers`. */
  readonly spec?: pulumi.Input<Record<string, any>>;
  /**
   * How long `up` waits for the object to be ready, and `destroy` for it to go.
   *
   * @default 600
   */
  readonly readyTimeoutSeconds?: number;
  /** Checks to waive, each as `id` or `id:subject`. KNATIVE_STACK_SKIP_CHECKS adds more. */
  readonly skipChecks?: string[];
}

/** Who can call a Service. */
export const Visibility = {
  /** Anyone who reaches the ingress. */
  External: "external",
  /** Only what runs in the cluster. */
  ClusterLocal: "cluster-local",
} as const;
export type Visibility = (typeof Visibility)[keyof typeof Visibility];

/** How many pods a revision has. What is left out comes from Serving's `autoscaler` config. */
export interface ScaleArgs {
  /** The fewest pods. With 0 an idle revision has none, and its next request waits for one. */
  readonly min?: pulumi.Input<number>;
  /** The most pods. With 0 there is no bound. */
  readonly max?: pulumi.Input<number>;
  /** The number of requests at once that the autoscaler aims at for each pod. */
  readonly target?: pulumi.Input<number>;
}

/** A share of a Service's requests. It takes either `latest` or `revision`. */
export interface TrafficTargetArgs {
  /** Whether the share goes to the newest revision that is ready. */
  readonly latest?: pulumi.Input<boolean>;
  /** The name of the revision that gets the share, such as `hello-00001`. */
  readonly revision?: pulumi.Input<string>;
  /**
   * The share. All of them add up to 100.
   *
   * @default 0
   */
  readonly percent?: pulumi.Input<number>;
  /** Gives the target a URL of its own, which by default starts with `<tag>-`. */
  readonly tag?: pulumi.Input<string>;
}

/** An app that answers HTTP. A change to its container, scale, concurrency or timeout makes a new revision. */
export interface KnativeServiceArgs extends AppArgs {
  /** The container's image. Serving resolves a tag once for each revision, so pushing the same tag again deploys nothing. */
  readonly image: pulumi.Input<string>;
  /**
   * The port that the app listens on. It also gets it as `PORT`.
   *
   * @default 8080
   */
  readonly port?: pulumi.Input<number>;
  /** Environment variables as in a pod, with `value` or `valueFrom`. */
  readonly env?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvVar>[]>;
  /** The container's requests and limits. */
  readonly resources?: pulumi.Input<k8s.types.input.core.v1.ResourceRequirements>;
  /** The ServiceAccount that the pods run as, whose pull Secrets they use. */
  readonly serviceAccountName?: pulumi.Input<string>;
  /**
   * The bounds and the target of the autoscaler.
   *
   * @example
   * scale: { min: 1, max: 10, target: 50 }
   */
  readonly scale?: pulumi.Input<ScaleArgs>;
  /** The most requests that one pod gets at once. With 0 there is no bound. */
  readonly containerConcurrency?: pulumi.Input<number>;
  /** How long a request may take. Left out, it comes from Serving's `defaults` config. */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /**
   * Who can call it. Where Serving has no domain, only the cluster can.
   *
   * @default "external"
   */
  readonly visibility?: pulumi.Input<Visibility>;
  /** Further host names, such as `hello.example.com`. Each is public, whatever `visibility` says. Its DNS record is yours to make. */
  readonly domains?: string[];
  /**
   * Whether to create the ClusterDomainClaim that each of `domains` needs. Turn it off where an administrator or Serving makes them.
   *
   * @default true
   */
  readonly claimDomains?: boolean;
  /**
   * How requests are split between revisions.
   *
   * @default all to the newest revision that is ready
   *
   * @example
   * traffic: [{ revision: "hello-00001", percent: 90 }, { latest: true, percent: 10 }]
   */
  readonly traffic?: pulumi.Input<pulumi.Input<TrafficTargetArgs>[]>;
}

/** An object that has an address: a Knative Service, a Broker, a Channel, a sink or a Kubernetes Service. */
export interface ReferenceArgs {
  /** Such as `serving.knative.dev/v1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** Such as `Service`. */
  readonly kind: pulumi.Input<string>;
  /** The object's name. */
  readonly name: pulumi.Input<string>;
  /** Left out, it is the namespace of the object that refers to it. */
  readonly namespace?: pulumi.Input<string>;
}

/** The `ref` of a component, as a source's `sink` takes it. */
export interface Reference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
}

/** Where events go. */
export interface DestinationArgs {
  /** The object that gets them. */
  readonly ref?: pulumi.Input<ReferenceArgs>;
  /** A whole URL, or beside `ref` a path under that object's address. */
  readonly uri?: pulumi.Input<string>;
}

/** A resource, a URL, or the two parts of a destination. Other languages see `DestinationArgs` alone. */
export type Destination =
  | pulumi.Input<DestinationArgs>
  | KnativeService
  | KnativeBroker
  | k8s.apiextensions.CustomResource
  | k8s.core.v1.Service
  | pulumi.Output<string>
  | string;

/** How the pause between retries grows. */
export const BackoffPolicy = {
  /** By the delay each time. */
  Linear: "linear",
  /** To twice as long each time. */
  Exponential: "exponential",
} as const;
export type BackoffPolicy = (typeof BackoffPolicy)[keyof typeof BackoffPolicy];

/** What becomes of an event that its subscriber does not take. */
export interface DeliveryArgs {
  /** How often to try again. */
  readonly retry?: pulumi.Input<number>;
  /** How the pause between retries grows. */
  readonly backoffPolicy?: pulumi.Input<BackoffPolicy>;
  /** The unit of that pause, as an ISO 8601 duration such as `PT0.5S`. */
  readonly backoffDelay?: pulumi.Input<string>;
  /** Where the event goes after the last try. Without this it is dropped. */
  readonly deadLetter?: Destination;
}

/** An address that takes CloudEvents and hands them to its Triggers. */
export interface KnativeBrokerArgs extends AppArgs {
  /**
   * The implementation, such as `MTChannelBasedBroker`. Eventing refuses to change it, and `spec.config`, on a Broker that exists.
   *
   * @default Eventing's default class
   */
  readonly brokerClass?: pulumi.Input<string>;
  /** Retries and the dead-letter sink of each Trigger that has no `delivery` of its own. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

/** Sends those of a Broker's events that match a filter to a subscriber. */
export interface KnativeTriggerArgs extends AppArgs {
  /** A KnativeBroker, or the name of a Broker in the Trigger's namespace. A change replaces the Trigger. */
  readonly broker: pulumi.Input<string> | KnativeBroker;
  /**
   * The attributes that an event must have, each with exactly this value, such as `{ type: "order.created" }`.
   *
   * @default every event
   *
   * @example
   * filter: { type: "order.created" }
   */
  readonly filter?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Where the events go. */
  readonly subscriber: Destination;
  /** Retries and the dead-letter sink, in place of the Broker's. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}
