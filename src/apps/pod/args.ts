// The args of an application's containers, and their shape at run time.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { containerShapes } from "../../core/container";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { UNKNOWN } from "../../core/unknown";

/** What an app speaks on its port. */
export const Protocol = {
  /** HTTP/1.1, with WebSockets. */
  Http1: "http1",
  /** HTTP/2 without TLS, which gRPC needs. */
  H2c: "h2c",
} as const;
export type Protocol = (typeof Protocol)[keyof typeof Protocol];

/** When a node pulls an image that it may have already. */
export const ImagePullPolicy = {
  /** At each start of a container. */
  Always: "Always",
  /** Only where the node lacks it. */
  IfNotPresent: "IfNotPresent",
  /** Never, so that it must be on the node. */
  Never: "Never",
} as const;
export type ImagePullPolicy = (typeof ImagePullPolicy)[keyof typeof ImagePullPolicy];

// Kubernetes' own types for these two have a port that is a number or text, which Pulumi's schema cannot hold.

/** A connection to a container. */
export interface TcpSocketArgs {
  /** The port. Default: the one that takes requests. */
  readonly port?: pulumi.Input<number>;
  /** The host. Default: the pod's address. */
  readonly host?: pulumi.Input<string>;
}

/** An HTTP request to a container. */
export interface HttpGetArgs extends TcpSocketArgs {
  /** The path. */
  readonly path?: pulumi.Input<string>;
  /** `HTTP` or `HTTPS`. */
  readonly scheme?: pulumi.Input<string>;
  /** The request's headers. */
  readonly httpHeaders?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.HTTPHeader>[]>;
}

/** How a container is asked whether it is well. With neither `path` nor one of Kubernetes' four handlers, it connects to the port. */
export interface ServiceProbeArgs {
  /** Asks with an HTTP GET of this path. */
  readonly path?: pulumi.Input<string>;
  /** The port for `path`, or to connect to. A sidecar's probe must name one. Default: the one that takes requests. */
  readonly port?: pulumi.Input<number>;
  /** An HTTP request with headers or a scheme, in place of `path`. */
  readonly httpGet?: pulumi.Input<HttpGetArgs>;
  /** A connection, as in a pod. */
  readonly tcpSocket?: pulumi.Input<TcpSocketArgs>;
  /** gRPC's health check. */
  readonly grpc?: pulumi.Input<k8s.types.input.core.v1.GRPCAction>;
  /** A command in the container. */
  readonly exec?: pulumi.Input<k8s.types.input.core.v1.ExecAction>;
  /** How long the container has before the first probe. */
  readonly initialDelaySeconds?: pulumi.Input<number>;
  /** The time between two probes. Without it Serving asks for readiness many times a second, which shortens a cold start. */
  readonly periodSeconds?: pulumi.Input<number>;
  /** How long an answer may take. A readiness probe takes it only beside `periodSeconds`. */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /** How many failures in a row count. A readiness probe takes it only beside `periodSeconds`. */
  readonly failureThreshold?: pulumi.Input<number>;
  /** How many successes in a row make a container ready. */
  readonly successThreshold?: pulumi.Input<number>;
}

/** What a container has at one path. It takes one of `secret`, `configMap`, `claim` and `emptyDir`. */
export interface MountArgs {
  /** The name of a Secret, each of whose keys becomes a file. */
  readonly secret?: pulumi.Input<string>;
  /** The name of a ConfigMap, each of whose keys becomes a file. */
  readonly configMap?: pulumi.Input<string>;
  /** The name of a PersistentVolumeClaim. */
  readonly claim?: pulumi.Input<string>;
  /** An empty folder that lasts as long as the pod. Containers that have it at the same path, or under the same `name`, share it. */
  readonly emptyDir?: pulumi.Input<k8s.types.input.core.v1.EmptyDirVolumeSource>;
  /** The volume's name in the pod. Default: one made from the path. */
  readonly name?: string;
  /** Mounts only this file or folder of the volume. */
  readonly subPath?: pulumi.Input<string>;
  /** Whether a claim or an empty folder is mounted without the right to write. A Secret or a ConfigMap always is. Default: `false`. */
  readonly readOnly?: pulumi.Input<boolean>;
  /** The keys of the Secret or the ConfigMap to mount, each with its file's name. */
  readonly items?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.KeyToPath>[]>;
  /** The permissions of the files of a Secret or a ConfigMap, such as `0o400`. */
  readonly defaultMode?: pulumi.Input<number>;
  /** Whether the pod starts without the Secret or the ConfigMap. */
  readonly optional?: pulumi.Input<boolean>;
}

/** What every container of an application has. */
export interface AppContainerArgs {
  /** The container's image. Pushing the same tag again deploys nothing, as Serving resolves a tag once for each revision. */
  readonly image: pulumi.Input<string>;
  /** When the node pulls the image. */
  readonly imagePullPolicy?: pulumi.Input<ImagePullPolicy>;
  /** The program to run, in place of the image's entrypoint. */
  readonly command?: pulumi.Input<pulumi.Input<string>[]>;
  /** Its arguments, in place of the image's. */
  readonly args?: pulumi.Input<pulumi.Input<string>[]>;
  /** The folder that it starts in. */
  readonly workingDir?: pulumi.Input<string>;
  /** Environment variables as in a pod, where `$(NAME)` is another's value and `$$` is `$`. A secret value goes into a Secret. */
  readonly env?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvVar>[]>;
  /** ConfigMaps and Secrets, each of whose keys becomes a variable. */
  readonly envFrom?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvFromSource>[]>;
  /**
   * The text of files by their paths. A change makes new pods, and an older revision of a Service keeps its own.
   *
   * @example
   * files: { "/etc/web/config.json": JSON.stringify({ level: "info" }) }
   */
  readonly files?: Record<string, pulumi.Input<string>>;
  /**
   * Volumes by their paths. Every revision sees the present content of what it mounts.
   *
   * @example
   * mounts: { "/etc/tls": { secret: "web-tls" }, "/tmp": { emptyDir: {} } }
   */
  readonly mounts?: Record<string, MountArgs>;
  /** The container's requests and limits. */
  readonly resources?: pulumi.Input<k8s.types.input.core.v1.ResourceRequirements>;
  /** The container's security settings, such as `runAsUser`. */
  readonly securityContext?: pulumi.Input<k8s.types.input.core.v1.SecurityContext>;
}

/** A container that runs for as long as its pod: the app's own, or a sidecar. */
export interface RunningContainerArgs extends AppContainerArgs {
  /**
   * The port that takes the requests, which the container also gets as `PORT`. Only one container has it. Default: 8080 of the
   * app's own container.
   */
  readonly port?: pulumi.Input<number>;
  /** What is spoken on that port. Default: `"http1"`. */
  readonly protocol?: pulumi.Input<Protocol>;
  /** Until it succeeds, the pod gets no request. Without it, the port that takes requests must accept a connection. */
  readonly readinessProbe?: pulumi.Input<ServiceProbeArgs>;
  /** When it fails, the container is restarted. */
  readonly livenessProbe?: pulumi.Input<ServiceProbeArgs>;
  /** Until it succeeds, the liveness probe waits. */
  readonly startupProbe?: pulumi.Input<ServiceProbeArgs>;
}

/** A container that runs to its end before the others start. */
export interface InitContainerArgs extends AppContainerArgs {
  /** Its name in the pod. Left out, Serving gives it one. */
  readonly name?: string;
}

export const PULL_POLICIES = Object.values(ImagePullPolicy);

export const count = input(is.whole(0));
const port = input(is.whole(0, 65535));
const words = is.listOf(is.anyText, UNKNOWN);

const probe = inputObject(
  fields({
    path: is.text,
    port,
    httpGet: is.crdObject,
    tcpSocket: is.crdObject,
    grpc: is.crdObject,
    exec: is.crdObject,
    initialDelaySeconds: count,
    periodSeconds: count,
    timeoutSeconds: count,
    failureThreshold: count,
    successThreshold: count,
  } satisfies Of<ServiceProbeArgs>),
);

const mount = fields({
  secret: input(is.objectName),
  configMap: input(is.objectName),
  claim: input(is.objectName),
  emptyDir: is.crdObject,
  name: is.namespaceName,
  subPath: is.anyText,
  readOnly: input(is.flag),
  items: is.crdObjects,
  defaultMode: input(is.whole(0, 0o777)),
  optional: input(is.flag),
} satisfies Of<MountArgs>);

export const containerFields = {
  ...containerShapes,
  imagePullPolicy: input(z.enum(ImagePullPolicy)),
  command: words,
  args: words,
  workingDir: is.anyText,
  envFrom: is.crdObjects,
  files: is.byName(is.anyText),
  mounts: is.byName(mount),
  securityContext: is.crdObject,
} satisfies Of<AppContainerArgs>;

export const runningContainerFields = {
  ...containerFields,
  port,
  protocol: input(z.enum(Protocol)),
  readinessProbe: probe,
  livenessProbe: probe,
  startupProbe: probe,
} satisfies Of<RunningContainerArgs>;

export const sidecar = fields(runningContainerFields);
export const initContainer = fields({ ...containerFields, name: is.plainText } satisfies Of<InitContainerArgs>);

export type ContainerSettings = z.output<typeof sidecar>;
export type ProbeSettings = z.output<typeof probe>;
export type MountSettings = z.output<typeof mount>;

/** The containers of a pod, of which the first has its settings at the top of the args. */
export interface PodSettings extends ContainerSettings {
  containerName?: string;
  sidecars?: Record<string, ContainerSettings>;
  initContainers?: z.output<typeof initContainer>[];
}
