// A Service's args, and their shape at run time.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { containerShapes } from "../../../core/container";
import * as is from "../../../core/shapes";
import { fields, input, inputObject, type Of } from "../../../core/shapes";
import { type AppArgs, appFields } from "../../args";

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

const count = input(is.whole(0));

/** It becomes the name of a Kubernetes Service, which must start with a letter. */
export const hostLabel = is.matching(
  `(?=[a-z])${is.LABEL}`,
  "a name of at most 63 lower-case letters, digits and dashes that starts with a letter",
);

const scale = fields({
  min: count,
  max: count,
  target: input(z.number({ error: "a number of 0.01 or more" }).min(0.01)),
} satisfies Of<ScaleArgs>);

const trafficTarget = fields({
  latest: input(is.flag),
  revision: input(is.objectName),
  percent: input(is.whole(0, 100)),
  tag: input(hostLabel),
} satisfies Of<TrafficTargetArgs>);

const domain = is.matching(
  `(${is.LABEL}\\.)+${is.LABEL}`,
  "a lower-case host name such as hello.example.com, with no scheme, port or *",
);

export const serviceShape = fields({
  ...appFields,
  image: containerShapes.image,
  port: input(is.whole(1, 65535)),
  env: containerShapes.env,
  resources: containerShapes.resources,
  serviceAccountName: input(is.objectName),
  scale: inputObject(scale),
  containerConcurrency: count,
  timeoutSeconds: input(is.whole(1)),
  visibility: input(z.enum(Visibility)),
  domains: z.array(domain, { error: "a list" }),
  claimDomains: is.flag,
  traffic: is.listOf(inputObject(trafficTarget)),
} satisfies Of<KnativeServiceArgs>);

export type ServiceSettings = z.output<typeof serviceShape>;
