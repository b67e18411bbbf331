import type * as pulumi from "@pulumi/pulumi";
import type { SkipChecks } from "../../core/skip-checks";
import type { Completing } from "./completing";
import type { EventingArgs } from "./eventing";
import type { ObservabilityArgs } from "./observability";
import type { ServingArgs } from "./serving";
import type { SchedulingArgs, WorkloadArgs } from "./workload";

/** Where the Operator's `operator.yaml` comes from. */
export interface ReleaseArgs {
  /**
   * The URL of a mirror that serves `<baseUrl>/knative-v<version>/operator.yaml`, with `checksums.txt` beside it.
   * Default: the environment variable KNATIVE_STACK_RELEASE_URL, or else the releases of knative/operator on GitHub.
   */
  readonly baseUrl?: string;
  /**
   * The path of a local `operator.yaml`, used in place of a download. If there is a `checksums.txt` beside it, the file
   * is checked against that.
   */
  readonly file?: string;
  /**
   * The SHA-256 that `operator.yaml` must have. Set it to detect tampering. Default: the checksum in the release's
   * `checksums.txt`.
   */
  readonly sha256?: string;
}

interface OperatorWorkloads {
  /** Installs Serving and Eventing from their custom resources. A Deployment. */
  "knative-operator"?: WorkloadArgs;
  /** Converts those custom resources between their API versions. A Deployment. */
  "operator-webhook"?: WorkloadArgs;
}

/** The Knative Operator, which installs Serving and Eventing. */
export interface OperatorArgs {
  /** Whether to install the Operator. Turn it off where OLM, Helm or another stack runs one. Default: `true`. */
  readonly enabled?: boolean;
  /**
   * The Operator's version: a minor such as `"1.23"`, for its newest patch, or an exact version. An Operator can
   * install its own minor of Knative and the three minors before it. Default: the stack's `version`.
   */
  readonly version?: string;
  /**
   * The namespace that the Operator runs in. On a running install, a change is refused until you waive
   * `installed-elsewhere:operator`, as it deletes the old namespace. Default: `"knative-operator"`.
   */
  readonly namespace?: string;
  /**
   * Whether to create the namespace, and to delete it when the Operator is removed. `default` and `kube-*` are never
   * created. Default: `true`.
   */
  readonly createNamespace?: boolean;
  /** Labels for the Operator's namespace, where this component creates it. */
  readonly namespaceLabels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the Operator's namespace, where this component creates it. */
  readonly namespaceAnnotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Where the Operator's manifest, `operator.yaml`, comes from. Left out, it is downloaded from GitHub and cached. */
  readonly release?: ReleaseArgs;
  /** Settings for the Operator's two Deployments, by their names: `knative-operator` and `operator-webhook`. */
  readonly workloads?: Completing<OperatorWorkloads, WorkloadArgs>;
}

/** Where Knative's own images are pulled from, and with which credentials. A change restarts Knative's pods. */
export interface RegistryArgs {
  /**
   * A prefix such as `registry.corp/knative`, which takes the place of the host of every image. Paths and digests are
   * kept. Left out, images come from their public registries.
   */
  readonly mirror?: pulumi.Input<string>;
  /**
   * Replaces image prefixes, such as `{ "docker.io": "registry.corp/hub" }`. The longest prefix that matches wins, and
   * `mirror` applies where none matches.
   */
  readonly rewrites?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The names of pull Secrets of yours. Each must exist in the namespaces of the Operator, of Serving and of Eventing.
   */
  readonly pullSecrets?: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * The text of a Docker `config.json`. It becomes a pull Secret in each of Knative's namespaces, and is always kept
   * secret. The pods of your own Services do not use it.
   */
  readonly dockerConfigJson?: pulumi.Input<string>;
}

/** A level of Kubernetes' Pod Security Standards. */
export const PodSecurity = { Baseline: "baseline", Restricted: "restricted" } as const;
export type PodSecurity = (typeof PodSecurity)[keyof typeof PodSecurity];

/** What to install. With no args: the Operator, Serving with Kourier, and Eventing. */
export interface KnativeStackArgs {
  /**
   * The minor of Knative, as a string such as `"1.23"`. The Operator, Serving and Eventing each get their newest patch
   * of it. A change upgrades or rolls back the install, one minor at a time. Default: the minor of `operator.version`,
   * or else the newest minor that this package knows.
   *
   * Set it on any install that matters. Without it, `up` is refused once an update of this package has changed that
   * default.
   */
  readonly version?: string;
  /**
   * The number of pods of each of Knative's Deployments, the Operator's included. Use 2 or more for high availability.
   * Default: `1`.
   */
  readonly replicas?: pulumi.Input<number>;
  /**
   * Which nodes run the pods of Knative, of its Jobs and of the Operator. A change restarts those pods. It does not
   * apply to your Knative Services, or to the workloads of a URL in `additionalManifests`.
   *
   * @example
   * scheduling: { nodeSelector: { pool: "system" }, priorityClassName: "platform" }
   */
  readonly scheduling?: SchedulingArgs;
  /**
   * Enforces this level of the Pod Security Standards on the namespaces that this component creates. With `restricted`,
   * each pod also gets the security settings that it lacks, which restarts it. The label
   * `pod-security.kubernetes.io/enforce` in `namespaceLabels` wins over this. Left out, the namespaces get no such
   * label.
   */
  readonly podSecurity?: PodSecurity;
  /**
   * Where Knative's own images are pulled from, for a mirror or a private registry. A change restarts Knative's pods.
   *
   * @example
   * registry: { mirror: "registry.corp/knative", pullSecrets: ["corp"] }
   */
  readonly registry?: RegistryArgs;
  /**
   * Metrics and traces, for both Serving and Eventing.
   *
   * @example
   * observability: { metrics: { protocol: "prometheus" } }
   */
  readonly observability?: ObservabilityArgs;
  /** The Knative Operator, which installs Serving and Eventing. Left out, it is installed with its defaults. */
  readonly operator?: OperatorArgs;
  /**
   * Knative Serving, which runs your Knative Services. Left out, it is installed with Kourier as its ingress. Turn it
   * off with `{ enabled: false }`.
   *
   * @example
   * serving: { domain: "apps.example.com", tls: { external: { issuer: "letsencrypt" } } }
   */
  readonly serving?: ServingArgs;
  /**
   * Knative Eventing, which routes your events. Left out, it is installed with Brokers and Channels that keep events in
   * memory. Turn it off with `{ enabled: false }`.
   *
   * @example
   * eventing: { kafka: { broker: true, bootstrapServers: ["kafka.kafka:9092"] }, defaultBrokerClass: "Kafka" }
   */
  readonly eventing?: EventingArgs;
  /**
   * Takes over an install that kubectl, Helm or `kn operator` made. While this is set, `destroy` leaves Knative on the cluster,
   * so remove it after the first successful `up`. Default: `false`.
   */
  readonly adopt?: boolean;
  /**
   * Checks to waive, each as `id` for the whole check, or as `id:subject` for one subject or one arg's path. Each
   * refusal and warning names its id. The environment variable KNATIVE_STACK_SKIP_CHECKS adds more, separated by
   * commas. Default: none.
   *
   * @example
   * skipChecks: ["autoscaled-replicas:activator"]
   */
  readonly skipChecks?: SkipChecks;
  /**
   * How long each wait may take before the update fails: the wait for the Operator, for each step of an upgrade, and
   * for removal. Default: `600`.
   */
  readonly timeoutSeconds?: number;
}
