import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { STACK_CLASS, typeToken } from "../../core/component";
import { complete, untilFinished, untilReady } from "../../engine/completion";
import { onceReady, outputOf } from "../../pulumi/outputs";
import { publish } from "../../engine/published";
import type { KnativeStackArgs } from "../args/stack";
import { findAddress } from "./address";
import { stackChangeOf } from "./change";
import { installOperator } from "./install-operator";
import { type InstalledPart, installPart } from "./install-part";
import { guardHeldSecrets } from "./held-secrets";
import { registerNamespaces } from "./namespaces";
import { OutputSources } from "./output-sources";
import { registerSupport } from "./support";
import { startStack } from "./update";

/** These are no fields of the class, because other languages see every field as an output, which these cannot be. */
const customResources = new WeakMap<object, Partial<Record<Part, k8s.apiextensions.CustomResource>>>();

/**
 * Knative on one cluster: the Operator, Serving and Eventing.
 *
 * A mistake in the args fails the preview. `dependsOn: [stack]` and the outputs `servingVersion` and `eventingVersion` wait until
 * Knative's pods run with your settings.
 */
export class KnativeStack extends pulumi.ComponentResource {
  /** The exact version of the Operator, such as `1.23.0`. Undefined with `operator.enabled: false`. */
  readonly operatorVersion: pulumi.Output<string | undefined>;
  /** The exact version of Serving. It resolves once Serving runs. Undefined with `serving.enabled: false`. */
  readonly servingVersion: pulumi.Output<string | undefined>;
  /** The exact version of Eventing. It resolves once Eventing runs. Undefined with `eventing.enabled: false`. */
  readonly eventingVersion: pulumi.Output<string | undefined>;
  /** The Operator's namespace. It resolves as soon as the namespace exists. Undefined with `operator.enabled: false`. */
  readonly operatorNamespace: pulumi.Output<string | undefined>;
  /**
   * Serving's namespace. It resolves as soon as the namespace exists, so a Secret that you put there is in time for Serving's pods.
   * Undefined with `serving.enabled: false`.
   */
  readonly servingNamespace: pulumi.Output<string | undefined>;
  /** Eventing's namespace. It resolves as soon as the namespace exists. Undefined with `eventing.enabled: false`. */
  readonly eventingNamespace: pulumi.Output<string | undefined>;
  /** The ingress class of new routes, such as `kourier.ingress.networking.knative.dev`. Undefined with `serving.enabled: false`. */
  readonly ingressClass: pulumi.Output<string | undefined>;
  /**
   * The IP address of the ingress's load balancer, for an A record. Undefined where there is no load balancer, where it has no
   * address yet, and where it has only an `ingressHostname`.
   */
  readonly ingressIp: pulumi.Output<string | undefined>;
  /**
   * The host name of the ingress's load balancer, for a CNAME record. Undefined where there is no load balancer, where it has no
   * address yet, and where it has only an `ingressIp`.
   */
  readonly ingressHostname: pulumi.Output<string | undefined>;

  constructor(name: string, args: KnativeStackArgs = {}, opts: pulumi.ComponentResourceOptions = {}) {
    // The args stay out of the component's own state: they may hold credentials.
    super(typeToken(STACK_CLASS), name, {}, opts);
    // Each stage starts now, and waits for the ones that it is given.
    const started = startStack(this, name, args, opts);
    const namespaces = started.update.then(registerNamespaces);
    const support = registerSupport(started, namespaces);
    const operator = installOperator(started, namespaces, support);
    const serving = installPart(started, "serving", support, operator);
    const eventing = installPart(started, "eventing", support, operator);
    const address = serving && findAddress(started, serving);
    const parts = [serving, eventing].flatMap((part) => part?.resource ?? []);
    guardHeldSecrets(started);
    publish(this, parts, started.update.then(stackChangeOf));

    customResources.set(this, {
      serving: serving && onceRunning(serving),
      eventing: eventing && onceRunning(eventing),
    });
    const sources = new OutputSources(started, { namespaces, operator, serving, eventing, address });
    complete(started, Promise.all([operator, serving?.running, eventing?.running, address]), {
      operatorVersion: (this.operatorVersion = outputOf(sources.operatorVersion())),
      servingVersion: (this.servingVersion = outputOf(sources.version("serving"))),
      eventingVersion: (this.eventingVersion = outputOf(sources.version("eventing"))),
      operatorNamespace: (this.operatorNamespace = outputOf(sources.namespace("operator"))),
      servingNamespace: (this.servingNamespace = outputOf(sources.namespace("serving"))),
      eventingNamespace: (this.eventingNamespace = outputOf(sources.namespace("eventing"))),
      ingressClass: (this.ingressClass = outputOf(sources.ingressClass())),
      ingressIp: (this.ingressIp = outputOf(sources.address("ip"))),
      ingressHostname: (this.ingressHostname = outputOf(sources.address("hostname"))),
    });
  }

  /** The KnativeServing custom resource. Undefined where Serving is off. Only TypeScript and JavaScript have it. */
  get serving(): k8s.apiextensions.CustomResource | undefined {
    return customResources.get(this)?.serving;
  }

  /** The KnativeEventing custom resource. Undefined where Eventing is off. Only TypeScript and JavaScript have it. */
  get eventing(): k8s.apiextensions.CustomResource | undefined {
    return customResources.get(this)?.eventing;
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

/** The provider does not wait for a custom resource, so programs get a view of it with the status that the readiness wait saw. */
function onceRunning({ resource, running }: InstalledPart): k8s.apiextensions.CustomResource {
  const status = running.then(({ before, after }) => (after ?? before)?.status);
  return onceReady(resource, status);
}
