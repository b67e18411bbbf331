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
   * A mirror laid out as `<baseUrl>/knative-v<version>/operator.yaml`, with `checksums.txt` beside it. Default:
   * KNATIVE_STACK_RELEASE_URL, else the releases of knative/operator on GitHub.
   */
  readonly baseUrl?: string;
  /** A local `operator.yaml`, used in place of a download. A `checksums.txt` beside it is checked too. */
  readonly file?: string;
  /** The SHA-256 that `operator.yaml` must have, used in place of `checksums.txt`. */
  readonly sha256?: string;
}

interface OperatorWorkloads {
  /** Installs Serving and Eventing from their custom resources. A Deployment. */
  "knative-operator"?: WorkloadArgs;
  /** Converts those custom resources between their API versions. A Deployment. */
  "operator-webhook"?: WorkloadArgs;
}

/** The Knative Operator, which installs the other two parts. */
export interface OperatorArgs {
  /** Whether to install the Operator. Turn it off where OLM, Helm or another stack runs one. Default: `true`. */
  readonly enabled?: boolean;
  /**
   * A minor, for its newest patch, or an exact version. An Operator bundles its own minor of Knative and the three before it.
   * Default: the stack's `version`.
   */
  readonly version?: string;
  /** Where the Operator runs. Default: `"knative-operator"`. */
  readonly namespace?: string;
  /** Whether to create the namespace, and delete it on removal. `default` and `kube-*` are never created. Default: `true`. */
  readonly createNamespace?: boolean;
  /** Labels for a namespace that is created here. */
  readonly namespaceLabels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for a namespace that is created here. */
  readonly namespaceAnnotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Where `operator.yaml` comes from. */
  readonly release?: ReleaseArgs;
  /** Settings for the Deployments `knative-operator` and `operator-webhook`. */
  readonly workloads?: Completing<OperatorWorkloads, WorkloadArgs>;
}

/** Where images are pulled from, and with which credentials. A change restarts the pods. */
export interface RegistryArgs {
  /** Replaces the host of every image, such as `registry.corp/knative`. Paths and digests are kept. */
  readonly mirror?: pulumi.Input<string>;
  /** Replaces image prefixes, such as `{ "docker.io": "registry.corp/hub" }`. The longest wins, before `mirror`. */
  readonly rewrites?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The names of pull Secrets that exist in each of the three namespaces. */
  readonly pullSecrets?: pulumi.Input<pulumi.Input<string>[]>;
  /** The text of a Docker `config.json`. It becomes a pull Secret in each namespace, and is always kept secret. */
  readonly dockerConfigJson?: pulumi.Input<string>;
}

/** A level of Kubernetes' Pod Security Standards. */
export const PodSecurity = { Baseline: "baseline", Restricted: "restricted" } as const;
export type PodSecurity = (typeof PodSecurity)[keyof typeof PodSecurity];

/** What to install. With no args: the Operator, Serving with Kourier, and Eventing. */
export interface KnativeStackArgs {
  /**
   * The minor of Knative, as a string such as `"1.23"`. Each part gets its newest patch. Set it on any install that matters: left
   * out, a release of this package that defaults to a newer minor is refused. Default: the minor of `operator.version`, else the
   * newest minor in the catalog.
   */
  readonly version?: string;
  /** The number of pods of each Deployment, the Operator's included. Default: `1`. */
  readonly replicas?: pulumi.Input<number>;
  /**
   * Where the pods of Knative, of its Jobs and of the Operator run. It does not reach a manifest URL's workloads, or your Knative Services.
   *
   * @example
   * scheduling: { nodeSelector: { pool: "system" }, priorityClassName: "platform" }
   */
  readonly scheduling?: SchedulingArgs;
  /**
   * Enforces this level on the namespaces that are created here. For `restricted`, each pod also gets the settings that
   * it lacks, which restarts it. A part's own `pod-security.kubernetes.io/enforce` in `namespaceLabels` wins.
   */
  readonly podSecurity?: PodSecurity;
  /**
   * Where images are pulled from.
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
  /** The Knative Operator. */
  readonly operator?: OperatorArgs;
  /**
   * Knative Serving.
   *
   * @example
   * serving: { domain: "apps.example.com", tls: { external: { issuer: "letsencrypt" } } }
   */
  readonly serving?: ServingArgs;
  /**
   * Knative Eventing.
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
   * Checks to waive, each as `id` or `id:subject`. KNATIVE_STACK_SKIP_CHECKS adds more, separated by commas.
   *
   * @example
   * skipChecks: ["autoscaled-replicas:activator"]
   */
  readonly skipChecks?: SkipChecks;
  /** How long each wait may take: for the Operator, for each step of an upgrade, and for removal. Default: `600`. */
  readonly timeoutSeconds?: number;
}
