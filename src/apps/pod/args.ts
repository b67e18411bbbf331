// The args of an application's containers, and their shape at run time.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { containerShapes } from "../../core/container";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { UNKNOWN } from "../../core/unknown";

/** The protocol that an app speaks on its port. */
export const Protocol = {
  /** HTTP/1.1, with WebSockets. */
  Http1: "http1",
  /** HTTP/2 without TLS, which gRPC needs. */
  H2c: "h2c",
} as const;
export type Protocol = (typeof Protocol)[keyof typeof Protocol];

/** When a node pulls a container's image. */
export const ImagePullPolicy = {
  /** At each start of a container. */
  Always: "Always",
  /** Only when the node does not have the image yet. */
  IfNotPresent: "IfNotPresent",
  /** Never, so the image must be on the node already. */
  Never: "Never",
} as const;
export type ImagePullPolicy = (typeof ImagePullPolicy)[keyof typeof ImagePullPolicy];

// Kubernetes' own types for the next two interfaces have a port that is a number or text, which Pulumi's schema cannot hold.

/** A probe that succeeds when the container accepts a TCP connection. */
export interface TcpSocketArgs {
  /** The port to connect to. In a Service's own container, the default is the port that takes requests. */
  readonly port?: pulumi.Input<number>;
  /** The host to connect to. Default: the pod's address. */
  readonly host?: pulumi.Input<string>;
}

/** A probe that succeeds when the container answers an HTTP GET with a status from 200 to 399. */
export interface HttpGetArgs extends TcpSocketArgs {
  /** The path to ask for, such as `/healthz`. Default: `"/"`. */
  readonly path?: pulumi.Input<string>;
  /** `HTTP` or `HTTPS`. Default: `"HTTP"`. */
  readonly scheme?: pulumi.Input<string>;
  /** Headers to send with the request. */
  readonly httpHeaders?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.HTTPHeader>[]>;
}

/**
 * How a container's health is probed, such as `{ path: "/healthz" }`. Set one of `path`, `httpGet`, `tcpSocket`, `grpc`
 * and `exec`. With none of them, the probe opens a TCP connection to the port.
 */
export interface ServiceProbeArgs {
  /** Probes with an HTTP GET of this path, such as `/healthz`. */
  readonly path?: pulumi.Input<string>;
  /** The port to probe. A sidecar's probe must name its port. Default: the port that takes requests. */
  readonly port?: pulumi.Input<number>;
  /** Probes with an HTTP GET. Use it in place of `path` to set headers or a scheme. */
  readonly httpGet?: pulumi.Input<HttpGetArgs>;
  /** Probes by opening a TCP connection. */
  readonly tcpSocket?: pulumi.Input<TcpSocketArgs>;
  /** Probes with gRPC's health check. */
  readonly grpc?: pulumi.Input<k8s.types.input.core.v1.GRPCAction>;
  /** Probes by running a command in the container, which must exit with 0. */
  readonly exec?: pulumi.Input<k8s.types.input.core.v1.ExecAction>;
  /** How long after the container's start the first probe is made. Default: `0`. */
  readonly initialDelaySeconds?: pulumi.Input<number>;
  /**
   * The time between two probes. Left out of a readiness probe, Serving probes many times a second, which shortens a
   * cold start. For the other probes the default is `10`.
   */
  readonly periodSeconds?: pulumi.Input<number>;
  /**
   * How long the container may take to answer a probe. A readiness probe takes this only beside `periodSeconds`.
   * Default: `1`.
   */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /**
   * After how many failures in a row the probe counts as failed. A readiness probe takes this only beside
   * `periodSeconds`. Default: `3`.
   */
  readonly failureThreshold?: pulumi.Input<number>;
  /** After how many successes in a row the container counts as ready. Default: `1`. */
  readonly successThreshold?: pulumi.Input<number>;
}

/** The volume that is mounted at one path of a container. Set one of `secret`, `configMap`, `claim` and `emptyDir`. */
export interface MountArgs {
  /** The name of a Secret in the application's namespace. Each of its keys becomes a file. */
  readonly secret?: pulumi.Input<string>;
  /** The name of a ConfigMap in the application's namespace. Each of its keys becomes a file. */
  readonly configMap?: pulumi.Input<string>;
  /**
   * The name of a PersistentVolumeClaim in the application's namespace. A Service needs the feature flag
   * `kubernetes.podspec-persistent-volume-claim`, and unless the mount is `readOnly`,
   * `kubernetes.podspec-persistent-volume-write` too.
   */
  readonly claim?: pulumi.Input<string>;
  /**
   * An empty folder that lasts as long as the pod, for which `{}` is enough. Containers that mount it at the same path,
   * or under the same `name`, share it.
   */
  readonly emptyDir?: pulumi.Input<k8s.types.input.core.v1.EmptyDirVolumeSource>;
  /** The volume's name in the pod. Default: a name made from the path, such as `etc-tls` for `/etc/tls`. */
  readonly name?: string;
  /** Mounts only this file or folder of the volume. Default: the whole volume. */
  readonly subPath?: pulumi.Input<string>;
  /** Whether a `claim` or an `emptyDir` is mounted read-only. A Secret or a ConfigMap always is. Default: `false`. */
  readonly readOnly?: pulumi.Input<boolean>;
  /**
   * The keys of the Secret or the ConfigMap to mount, each with the path of its file. Default: every key, under its own
   * name.
   */
  readonly items?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.KeyToPath>[]>;
  /** The permissions of the files of a Secret or a ConfigMap, such as `0o400`. Default: `0o644`. */
  readonly defaultMode?: pulumi.Input<number>;
  /** Whether the pod starts even though the Secret or the ConfigMap does not exist. Default: `false`. */
  readonly optional?: pulumi.Input<boolean>;
}

/** The args of every container of an application. In a Service, a change to any of them makes a new revision. */
export interface AppContainerArgs {
  /**
   * The container's image, such as `registry.example.com/orders:1.4.0`. Give each build a tag of its own, or its digest, as in
   * `registry.example.com/orders@sha256:9f86d0…`.
   *
   * Pushing to the same tag again makes no new revision, as Serving resolves a tag only once for each revision. The pushed
   * image then goes out with whichever edit next makes a revision. A Service's output `imageDigest` tells what runs.
   */
  readonly image: pulumi.Input<string>;
  /**
   * When the node pulls the image. Left out, Kubernetes pulls the tag `latest` at each start, and any other image only
   * when the node lacks it.
   */
  readonly imagePullPolicy?: pulumi.Input<ImagePullPolicy>;
  /** The program to run. Default: the image's entrypoint. */
  readonly command?: pulumi.Input<pulumi.Input<string>[]>;
  /** The program's arguments. Default: those of the image, unless `command` is set. */
  readonly args?: pulumi.Input<pulumi.Input<string>[]>;
  /** The folder that the program starts in. Default: that of the image. */
  readonly workingDir?: pulumi.Input<string>;
  /**
   * Environment variables, each with a `value` or a `valueFrom`. In a value, `$(NAME)` stands for another variable, and
   * `$$` for `$`. A value that is a Pulumi secret is kept in a Kubernetes Secret, and not in the object's spec.
   */
  readonly env?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvVar>[]>;
  /**
   * ConfigMaps and Secrets of yours, each of whose keys becomes an environment variable. Editing one of them restarts
   * nothing.
   */
  readonly envFrom?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvFromSource>[]>;
  /**
   * Files to put into the container, as their text by their path. They are kept in a ConfigMap, or in a Secret where
   * the text is a Pulumi secret. A change starts new pods, and an older revision of a Service keeps the files that it
   * had.
   *
   * @example
   * files: { "/etc/web/config.json": JSON.stringify({ level: "info" }) }
   */
  readonly files?: Record<string, pulumi.Input<string>>;
  /**
   * Volumes to mount, by their path in the container. Unlike `files`, a Secret or a ConfigMap that you mount is not
   * tied to a revision: every revision sees its present content.
   *
   * @example
   * mounts: { "/etc/tls": { secret: "web-tls" }, "/tmp": { emptyDir: {} } }
   */
  readonly mounts?: Record<string, MountArgs>;
  /**
   * The container's requests and limits, such as `{ limits: { memory: "256Mi" } }`. Left out of a Service, they come
   * from Serving's `defaults` config.
   */
  readonly resources?: pulumi.Input<k8s.types.input.core.v1.ResourceRequirements>;
  /**
   * The container's security settings, such as `runAsUser`. They win over the same settings in `podSecurityContext`.
   */
  readonly securityContext?: pulumi.Input<k8s.types.input.core.v1.SecurityContext>;
}

/** A container of a Service that runs for as long as its pod does: the app's own container, or a sidecar. */
export interface RunningContainerArgs extends AppContainerArgs {
  /**
   * The port that takes the requests, which the container also gets in the variable `PORT`. Only one container of a
   * Service has a port. Default: `8080`, on the app's own container.
   */
  readonly port?: pulumi.Input<number>;
  /** The protocol that the container speaks on `port`. Use `"h2c"` for gRPC. Default: `"http1"`. */
  readonly protocol?: pulumi.Input<Protocol>;
  /**
   * The pod gets no request until this probe succeeds. Left out, the pod is ready once the port that takes requests
   * accepts a connection.
   */
  readonly readinessProbe?: pulumi.Input<ServiceProbeArgs>;
  /** The container is restarted when this probe fails. Left out, it is restarted only when it exits. */
  readonly livenessProbe?: pulumi.Input<ServiceProbeArgs>;
  /** Holds back the liveness probe until this probe has succeeded once, for an app that is slow to start. */
  readonly startupProbe?: pulumi.Input<ServiceProbeArgs>;
}

/** A container that runs to its end before the app's container and the sidecars start. */
export interface InitContainerArgs extends AppContainerArgs {
  /** The container's name in the pod. Left out, Serving gives it a name. */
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

/** The containers of a pod. The settings of the app's own container are at the top level of the args. */
export interface PodSettings extends ContainerSettings {
  containerName?: string;
  sidecars?: Record<string, ContainerSettings>;
  initContainers?: z.output<typeof initContainer>[];
}
