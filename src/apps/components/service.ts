import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { SERVICE } from "../serving";
import type { KnativeServiceArgs } from "../serving/args";
import type { ServedTraffic } from "../serving/outputs";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative Service, which runs an app that answers HTTP and scales it with its requests. It includes the Service's
 * custom domains.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the newest revision serves. A
 * revision that cannot start fails the update, and the revision before it goes on serving.
 *
 * Where `up` reads no cluster, as with the provider's `renderYamlToDirectory`, the outputs that come from the Service's
 * status may have no value: all but `name`, `namespace` and `ref`.
 */
export class KnativeService extends pulumi.ComponentResource {
  /** The Service's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Service's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** Names this object, for the `ref` of a `sink`, a `subscriber` or another destination. */
  readonly ref: pulumi.Output<Reference>;
  /**
   * The URL that Serving gives the Service, such as `http://hello.default.apps.example.com`. It is never one of
   * `domains`. For a cluster-local Service, it is the same as `internalUrl`.
   */
  readonly url: pulumi.Output<string>;
  /** The URL inside the cluster, such as `http://hello.default.svc.cluster.local`. */
  readonly internalUrl: pulumi.Output<string>;
  /**
   * The name of the newest revision that is ready, such as `hello-00001`. It is unknown in a preview that makes a new
   * revision.
   */
  readonly revision: pulumi.Output<string>;
  /**
   * The image that `revision` runs in the app's own container, as Serving has resolved `image`, such as
   * `registry.example.com/shop@sha256:9f86d0…`. It is a secret if `image` is one, and is unknown in a preview that makes a
   * new revision.
   *
   * It is undefined for a tag that Serving does not resolve, as under `dev.local` and the other
   * `registries-skipping-tag-resolving`, and where the provider's user may not read revisions. Under mocks, a digest of
   * zeros takes the tag's place.
   */
  readonly imageDigest: pulumi.Output<string | undefined>;
  /** The revisions that requests are routed to, each with its share and its tag. */
  readonly traffic: pulumi.Output<ServedTraffic[]>;
  /**
   * The URL of each tag in `traffic` or `canary`, by the tag. Such a URL leads to its tag's revision alone. Empty where
   * there is no tag.
   */
  readonly tagUrls: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: KnativeServiceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(SERVICE.className), name, {}, optionsFor(SERVICE, args, opts));
    const outputs = deploy(this, SERVICE, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
    this.url = outputs.url;
    this.internalUrl = outputs.internalUrl;
    this.revision = outputs.revision;
    this.imageDigest = outputs.imageDigest;
    this.traffic = outputs.traffic;
    this.tagUrls = outputs.tagUrls;
  }

  /**
   * For unit tests: resolves once the component has registered all its resources, or rejects with the error that
   * refused its args. Only TypeScript and JavaScript have it.
   */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes each resource that has this component in its `dependsOn` wait for this promise. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
