// A Service's args, and their shape at run time.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isData } from "../../core/data";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { isUnknown } from "../../core/unknown";
import { type AppArgs, appFields } from "../shared/args";
import { type Destination, destination } from "../shared/destination";
import {
  count,
  initContainer,
  type InitContainerArgs,
  type RunningContainerArgs,
  runningContainerFields,
  sidecar,
} from "../pod/args";
import { type PodArgs, podSpecFields } from "../pod/pod-args";
import { type CanaryArgs, releaseFields, share, type SmokeTestArgs } from "./release/args";
import { scale, type ScaleArgs } from "./scale";

/** Who can call a Service. */
export const Visibility = {
  /** Anyone who reaches the ingress. */
  External: "external",
  /** Only what runs in the cluster. */
  ClusterLocal: "cluster-local",
} as const;
export type Visibility = (typeof Visibility)[keyof typeof Visibility];

/** A share of a Service's requests, and the revision that gets it. Set either `latest` or `revision`. */
export interface TrafficTargetArgs {
  /** Set it to `true` to send the share to the newest revision that is ready, whichever that is at the time. */
  readonly latest?: pulumi.Input<boolean>;
  /** The name of the revision that gets the share, such as `hello-00001`. */
  readonly revision?: pulumi.Input<string>;
  /** The share, in percent. The shares of all targets must add up to 100. Default: `0`. */
  readonly percent?: pulumi.Input<number>;
  /**
   * Gives this target a URL of its own, which is in the output `tagUrls`. By default its host name starts with
   * `<tag>-`.
   */
  readonly tag?: pulumi.Input<string>;
}

/**
 * An app that answers HTTP, and scales with its requests. Only `image` is required.
 *
 * A change to its containers, its pods, its scale or its timeouts makes a new revision, which gets the requests once it
 * is ready. A change to its traffic, its domains or its visibility makes none.
 */
export interface KnativeServiceArgs extends AppArgs, RunningContainerArgs, PodArgs {
  /** The name of the app's own container. Default: `"user-container"`. */
  readonly containerName?: string;
  /**
   * Further containers that run beside the app, by their names. A sidecar that has a `port` takes the requests in the
   * app's place, as a proxy does.
   *
   * @example
   * sidecars: { proxy: { image: "registry.example.com/proxy:2.1", args: ["--db", "orders"] } }
   */
  readonly sidecars?: Record<string, RunningContainerArgs>;
  /**
   * Containers that run one after the other before the app starts. They run in each new pod, so they lengthen every
   * cold start. Needs the feature flag `kubernetes.podspec-init-containers`.
   */
  readonly initContainers?: InitContainerArgs[];
  /**
   * Where the app sends its events: a component such as a KnativeBroker, a URL, or `{ ref, uri }`. Each container gets the
   * address in the environment variable `K_SINK`, and the sink's CA certificates in `K_CA_CERTS` where it has some.
   *
   * A change makes a new revision, and each older revision keeps its own sink. For a sink that asks for an OIDC token, or
   * for Eventing's trust bundles, use a KnativeSinkBinding in place of this arg.
   */
  readonly sink?: Destination;

  /**
   * How many pods the Service has, and what the autoscaler measures. Left out, Serving's `autoscaler` config decides,
   * which as shipped scales an idle Service to zero. A change makes a new revision.
   *
   * @example
   * scale: { min: 1, max: 10, target: 50 }
   */
  readonly scale?: pulumi.Input<ScaleArgs>;
  /**
   * The most requests that one pod gets at once. Further requests wait. With 0 there is no bound. Default: from
   * Serving's `defaults` config, which ships with 0.
   */
  readonly containerConcurrency?: pulumi.Input<number>;
  /**
   * How long a request may take. Default: from Serving's `defaults` config, which ships with 300, and allows at most
   * 600.
   */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /**
   * How long the app may take to send the first byte of an answer. Default: from Serving's `defaults` config, which as
   * shipped allows as long as a whole request may take.
   */
  readonly responseStartTimeoutSeconds?: pulumi.Input<number>;
  /**
   * How long an answer may go without a byte. With 0 there is no bound. Default: from Serving's `defaults` config,
   * which ships with 0.
   */
  readonly idleTimeoutSeconds?: pulumi.Input<number>;
  /**
   * How long a new revision may take to start before Serving gives it up. If you raise it, raise `readyTimeoutSeconds`
   * too. Default: from Serving's `deployment` config, which ships with 600.
   */
  readonly progressDeadlineSeconds?: pulumi.Input<number>;

  /**
   * Who can call the Service's URL. Where Serving has no domain, only the cluster can, whatever this says. A change
   * gives the Service another `url`. Default: `"external"`.
   */
  readonly visibility?: pulumi.Input<Visibility>;
  /**
   * Further host names for the Service, such as `hello.example.com`. Each gets a DomainMapping, and is public whatever
   * `visibility` says. You make its DNS record yourself. Removing a name deletes its DomainMapping.
   */
  readonly domains?: string[];
  /**
   * Whether to create the ClusterDomainClaim that each of `domains` needs, which reserves the name for this namespace.
   * Turn it off where an administrator or Serving makes the claims. Default: `true`.
   */
  readonly claimDomains?: boolean;
  /**
   * The TLS Secret of a domain, by that domain's name in `domains`. The Secret must be in the Service's namespace. A
   * domain that is not listed has HTTPS only where Serving issues certificates itself.
   *
   * @example
   * certificates: { "shop.example.com": "shop-tls" }
   */
  readonly certificates?: Record<string, pulumi.Input<string>>;
  /**
   * Whether plain HTTP to the Service's URL and to its `domains` is redirected to HTTPS, for which each needs a
   * certificate. Default: from Serving's `network` config, which as shipped does not redirect.
   */
  readonly redirectHttp?: pulumi.Input<boolean>;

  /**
   * Requests that each new revision must answer well before it gets any user's request. If one fails, the revision
   * before goes on serving, and `up` fails. On a first deploy there is no such revision, so they only decide whether `up`
   * is green. Whoever deploys needs `get` on `pods/proxy`, which the role `edit` has.
   *
   * @example
   * smokeTests: [{ path: "/healthz" }, { path: "/api/items", status: 200, contains: "sku" }]
   */
  readonly smokeTests?: pulumi.Input<pulumi.Input<SmokeTestArgs>[]>;
  /**
   * Sends a share of the requests to the newest revision, and the rest to the revision that served before. With `steps`,
   * `up` widens the share by itself, and goes back if the revision fails requests. With `percent`, the share stays until
   * you change it, and removing the arg promotes the newest revision. A Service's first revision gets all requests.
   *
   * @example
   * canary: { steps: [5, 25, 50], stepSeconds: 60 }
   */
  readonly canary?: pulumi.Input<CanaryArgs>;
  /**
   * Moves the requests to each new revision step by step over this time, and `up` waits for that. Default: from
   * Serving's `network` config, which as shipped moves them all at once.
   */
  readonly rolloutSeconds?: pulumi.Input<number>;
  /**
   * How requests are split between revisions that you name. Use it in place of `canary`. A change makes no new
   * revision. Default: all requests go to the newest revision that is ready.
   *
   * @example
   * traffic: [{ revision: "hello-00001", percent: 90 }, { latest: true, percent: 10 }]
   */
  readonly traffic?: pulumi.Input<pulumi.Input<TrafficTargetArgs>[]>;
  /**
   * The name of the newest revision, which must start with the Service's name and a dash. A revision cannot change, so
   * each edit that makes a revision needs a new name. Default: the Service's name and a number, such as `hello-00001`.
   */
  readonly revisionName?: pulumi.Input<string>;
}

const trafficTarget = fields({
  latest: input(is.flag),
  revision: input(is.objectName),
  ...share,
} satisfies Of<TrafficTargetArgs>);

const domain = is.matching(
  `(${is.LABEL}\\.)+${is.LABEL}`,
  "a lower-case host name such as hello.example.com, with no scheme, port or *",
);

/** The args that a revision's spec has under the same names. A Service also takes a pull Secret by its bare name. */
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
  sink: destination,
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
  ...releaseFields,
  rolloutSeconds: input(is.whole(0, 86_400)),
  traffic: is.listOf(inputObject(trafficTarget)),
  revisionName: is.text,
} satisfies Of<KnativeServiceArgs>);

export type ServiceSettings = z.output<typeof serviceShape>;
