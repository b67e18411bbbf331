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
import { registerNamespaces } from "./namespaces";
import { OutputSources } from "./output-sources";
import { registerSupport } from "./support";
import { startStack } from "./update";

/** These are kept off the class, because for other languages every field is an output, which these cannot be. */
const customResources = new WeakMap<object, Partial<Record<Part, k8s.apiextensions.CustomResource>>>();

/**
 * Knative on one cluster: the Operator, Serving and Eventing.
 *
 * Mistakes fail the preview. `dependsOn: [stack]` and the version outputs wait until every Knative pod
 * runs with your settings. The outputs of a part that is off are undefined.
 */
export class KnativeStack extends pulumi.ComponentResource {
  /** The exact version of the Operator. */
  readonly operatorVersion: pulumi.Output<string>;
  /** The exact version of Serving, once it runs. */
  readonly servingVersion: pulumi.Output<string>;
  /** The exact version of Eventing, once it runs. */
  readonly eventingVersion: pulumi.Output<string>;
  /** The Operator's namespace, as soon as it exists. */
  readonly operatorNamespace: pulumi.Output<string>;
  /** Serving's namespace, as soon as it exists: a Secret put there is in time for the pods. */
  readonly servingNamespace: pulumi.Output<string>;
  /** Eventing's namespace, as soon as it exists. */
  readonly eventingNamespace: pulumi.Output<string>;
  /** The ingress class of new routes, such as `kourier.ingress.networking.knative.dev`. */
  readonly ingressClass: pulumi.Output<string>;
  /** The IP address of the ingress's load balancer, for an A record. Undefined where it has none. */
  readonly ingressIp: pulumi.Output<string>;
  /** The host name of the ingress's load balancer, for a CNAME record. Undefined where it has none. */
  readonly ingressHostname: pulumi.Output<string>;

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

  /** The KnativeServing custom resource. In TypeScript and JavaScript only. */
  get serving(): k8s.apiextensions.CustomResource | undefined {
    return customResources.get(this)?.serving;
  }

  /** The KnativeEventing custom resource. In TypeScript and JavaScript only. */
  get eventing(): k8s.apiextensions.CustomResource | undefined {
    return customResources.get(this)?.eventing;
  }

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes `dependsOn: [stack]` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}

/** The provider does not wait for a custom resource, so programs get one whose status is the one that the gate saw. */
function onceRunning({ resource, running }: InstalledPart): k8s.apiextensions.CustomResource {
  const status = running.then(({ before, after }) => (after ?? before)?.status);
  return onceReady(resource, status);
}
