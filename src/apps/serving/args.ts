// A Service's args, and their shape at run time.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isData } from "../../core/data";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { isUnknown } from "../../core/unknown";
import { type AppArgs, appFields } from "../shared/args";
import {
  count,
  initContainer,
  type InitContainerArgs,
  type RunningContainerArgs,
  runningContainerFields,
  sidecar,
} from "../pod/args";
import { type PodArgs, podSpecFields } from "../pod/pod-args";
import { scale, type ScaleArgs } from "./scale";

/** Who can call a Service. */
export const Visibility = {
  /** Anyone who reaches the ingress. */
  External: "external",
  /** Only what runs in the cluster. */
  ClusterLocal: "cluster-local",
} as const;
export type Visibility = (typeof Visibility)[keyof typeof Visibility];

/** A share of a Service's requests. It takes either `latest` or `revision`. */
export interface TrafficTargetArgs {
  /** Whether the share goes to the newest revision that is ready. */
  readonly latest?: pulumi.Input<boolean>;
  /** The name of the revision that gets the share, such as `hello-00001`. */
  readonly revision?: pulumi.Input<string>;
  /** The share. All of them add up to 100. Default: `0`. */
  readonly percent?: pulumi.Input<number>;
  /** Gives the target a URL of its own, which by default starts with `<tag>-`. */
  readonly tag?: pulumi.Input<string>;
}

/** A trial of the newest revision on a share of the requests. */
export interface CanaryArgs {
  /** The newest revision's share. With 0 the canary is aborted. */
  readonly percent: pulumi.Input<number>;
  /** Gives the newest revision a URL of its own, which is in `tagUrls`. With `percent: 0` it is then tried through that alone. */
  readonly tag?: pulumi.Input<string>;
}

/** An app that answers HTTP. A change to its containers, its pods, its scale or its timeouts makes a new revision. */
export interface KnativeServiceArgs extends AppArgs, RunningContainerArgs, PodArgs {
  /** The name of the app's own container. Default: `"user-container"`. */
  readonly containerName?: string;
  /**
   * Further containers by their names. One that has a `port` takes the requests in the app's place.
   *
   * @example
   * sidecars: { proxy: { image: "registry.example.com/proxy:2.1", args: ["--db", "orders"] } }
   */
  readonly sidecars?: Record<string, RunningContainerArgs>;
  /** Containers that run one after the other before the rest start, at each cold start too. */
  readonly initContainers?: InitContainerArgs[];

  /**
   * The bounds, the metric and the pace of the autoscaler.
   *
   * @example
   * scale: { min: 1, max: 10, target: 50 }
   */
  readonly scale?: pulumi.Input<ScaleArgs>;
  /** The most requests that one pod gets at once. With 0 there is no bound. */
  readonly containerConcurrency?: pulumi.Input<number>;
  /** How long a request may take. Left out, it comes from Serving's `defaults` config. */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /** How long the first byte of an answer may take. */
  readonly responseStartTimeoutSeconds?: pulumi.Input<number>;
  /** How long an answer may pause. With 0 there is no bound. */
  readonly idleTimeoutSeconds?: pulumi.Input<number>;
  /** How long a new revision may take to start before Serving gives it up. `readyTimeoutSeconds` must allow for it. */
  readonly progressDeadlineSeconds?: pulumi.Input<number>;

  /** Who can call it. Where Serving has no domain, only the cluster can. Default: `"external"`. */
  readonly visibility?: pulumi.Input<Visibility>;
  /** Further host names, such as `hello.example.com`. Each is public, whatever `visibility` says. Its DNS record is yours to make. */
  readonly domains?: string[];
  /**
   * Whether to create the ClusterDomainClaim that each of `domains` needs. Turn it off where an administrator or Serving makes
   * them. Default: `true`.
   */
  readonly claimDomains?: boolean;
  /**
   * For some of `domains`, the TLS Secret in the Service's namespace that has its certificate.
   *
   * @example
   * certificates: { "shop.example.com": "shop-tls" }
   */
  readonly certificates?: Record<string, pulumi.Input<string>>;
  /** Whether plain HTTP to the Service's URL and to its domains is redirected to HTTPS. Left out, Serving's `network` config says. */
  readonly redirectHttp?: pulumi.Input<boolean>;

  /**
   * Sends a share of the requests to the newest revision, and the rest to the one that served before. Removing it promotes the newest.
   *
   * @example
   * canary: { percent: 10 }
   */
  readonly canary?: pulumi.Input<CanaryArgs>;
  /** Moves the requests to a new revision step by step over this time, for which `up` waits. */
  readonly rolloutSeconds?: pulumi.Input<number>;
  /**
   * How requests are split between revisions that you name, in place of `canary`. Default: all to the newest revision that is
   * ready.
   *
   * @example
   * traffic: [{ revision: "hello-00001", percent: 90 }, { latest: true, percent: 10 }]
   */
  readonly traffic?: pulumi.Input<pulumi.Input<TrafficTargetArgs>[]>;
  /**
   * The name of the newest revision, which starts with the Service's and a dash. Serving wants a new one with each edit. Default:
   * the Service's name and a number.
   */
  readonly revisionName?: pulumi.Input<string>;
}

/** It becomes the name of a Kubernetes Service, which must start with a letter. */
export const hostLabel = is.matching(
  `(?=[a-z])${is.LABEL}`,
  "a name of at most 63 lower-case letters, digits and dashes that starts with a letter",
);

const share = { percent: input(is.whole(0, 100)), tag: input(hostLabel) };

const trafficTarget = fields({
  latest: input(is.flag),
  revision: input(is.objectName),
  ...share,
} satisfies Of<TrafficTargetArgs>);

const domain = is.matching(
  `(${is.LABEL}\\.)+${is.LABEL}`,
  "a lower-case host name such as hello.example.com, with no scheme, port or *",
);

/** The args that the revision's spec has under the same names. */
export const podFields = {
  ...podSpecFields,
  imagePullSecrets: is.listOf(
    z.preprocess((name) => (isData(name) || isUnknown(name) ? name : { name }), is.crdObject),
  ),
  containerConcurrency: count,
  timeoutSeconds: count,
  responseStartTimeoutSeconds: count,
  idleTimeoutSeconds: count,
};

export const serviceShape = fields({
  ...appFields,
  ...runningContainerFields,
  containerName: is.plainText,
  sidecars: is.byName(sidecar),
  initContainers: z.array(initContainer, { error: "a list" }),
  ...podFields,
  podLabels: is.labels,
  podAnnotations: is.annotations,
  podSecurityContext: is.crdObject,
  scale,
  progressDeadlineSeconds: count,
  visibility: input(z.enum(Visibility)),
  domains: z.array(domain, { error: "a list" }),
  claimDomains: is.flag,
  certificates: is.byName(input(is.objectName)),
  redirectHttp: input(is.flag),
  canary: inputObject(fields(share satisfies Of<CanaryArgs>)),
  rolloutSeconds: input(is.whole(0, 86_400)),
  traffic: is.listOf(inputObject(trafficTarget)),
  revisionName: is.text,
} satisfies Of<KnativeServiceArgs>);

export type ServiceSettings = z.output<typeof serviceShape>;
