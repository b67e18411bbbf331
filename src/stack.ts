import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { KnativeStackArgs } from "./args/stack";
import { type Component, installComponent, layGroundwork, onceRunning } from "./resources/component";
import { registerNamespaces } from "./resources/namespaces";
import { installOperator } from "./resources/operator";
import { componentVersion, ingressAddress, ingressClass, namespaceName, operatorVersion } from "./resources/outputs";
import { openScope } from "./resources/scope";

interface Internals {
  serving?: k8s.apiextensions.CustomResource;
  eventing?: k8s.apiextensions.CustomResource;
  /** Resolves when Knative runs. */
  completion: Promise<unknown>;
}

/** Not fields: for other languages every field is an output, and a generic custom resource cannot be one. */
const internals = new WeakMap<object, Internals>();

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
    super("knative-stack:index:KnativeStack", name, {}, opts);
    const scope = openScope(this, name, args, opts);

    const namespaces = registerNamespaces(scope);
    const groundwork = scope.outline.components.map(({ part }) => layGroundwork(scope, part, namespaces));
    const earlySteps = Promise.all(groundwork.map(({ laid }) => laid)).then((all) => all.flatMap(({ early }) => early));
    const operator = scope.outline.operator && installOperator(scope, namespaces, earlySteps);
    const operatorResources = operator ?? earlySteps;
    const { serving, eventing }: Partial<Record<string, Component>> = Object.fromEntries(
      groundwork.map((laid) => [laid.part, installComponent(scope, laid, operatorResources)]),
    );
    const address = ingressAddress(scope, serving);

    const outputs = {
      operatorVersion: (this.operatorVersion = operatorVersion(scope, operator)),
      servingVersion: (this.servingVersion = componentVersion(scope, "serving", serving)),
      eventingVersion: (this.eventingVersion = componentVersion(scope, "eventing", eventing)),
      operatorNamespace: (this.operatorNamespace = namespaceName(scope, "operator", namespaces)),
      servingNamespace: (this.servingNamespace = namespaceName(scope, "serving", namespaces)),
      eventingNamespace: (this.eventingNamespace = namespaceName(scope, "eventing", namespaces)),
      ingressClass: (this.ingressClass = ingressClass(scope, serving)),
      ingressIp: (this.ingressIp = address.ip),
      ingressHostname: (this.ingressHostname = address.hostname),
    };
    // While these are pending, a program that runs out of work fails. Were it to succeed, Pulumi would delete the rest.
    this.registerOutputs(outputs);
    const completion = Promise.all([
      scope.cleared,
      operatorResources,
      serving?.running,
      eventing?.running,
      address.found,
    ]).then(([{ children }]) => children.verifyAll());
    internals.set(this, {
      serving: serving && onceRunning(serving),
      eventing: eventing && onceRunning(eventing),
      completion,
    });
  }

  /** The KnativeServing custom resource. In TypeScript and JavaScript only. */
  get serving(): k8s.apiextensions.CustomResource | undefined {
    return internals.get(this)?.serving;
  }

  /** The KnativeEventing custom resource. In TypeScript and JavaScript only. */
  get eventing(): k8s.apiextensions.CustomResource | undefined {
    return internals.get(this)?.eventing;
  }

  /** Pulumi makes `dependsOn: [stack]` wait for this. It starts inside `super()`, so it first lets the constructor finish. */
  protected override async initialize(): Promise<void> {
    await Promise.resolve();
    await internals.get(this)?.completion;
  }
}
