import { setImmediate as nextTurn } from "node:timers/promises";
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { KnativeStackArgs } from "./args/stack";
import { startUpdate } from "./resources/context";
import { installOperator } from "./resources/install-operator";
import { installPart, onceRunning } from "./resources/install-part";
import { registerNamespaces } from "./resources/namespaces";
import { ingressAddress, ingressClass, namespaceName, operatorVersion, partVersion } from "./resources/outputs";
import { underMocks, urnOf } from "./resources/runtime";
import { registerSupport } from "./resources/support";

interface Internals {
  serving?: k8s.apiextensions.CustomResource;
  eventing?: k8s.apiextensions.CustomResource;
  finished(): Promise<void>;
  /** Resolves when Knative runs. */
  completion: Promise<unknown>;
}

/** These are kept off the class, because for other languages every field is an output, which these cannot be. */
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
    // Each stage starts now, and waits for the ones that it is given.
    const context = startUpdate(this, name, args, opts);
    const namespaces = context.update.then(registerNamespaces);
    const support = registerSupport(context, namespaces);
    const operator = installOperator(context, namespaces, support);
    const serving = installPart(context, "serving", support, operator);
    const eventing = installPart(context, "eventing", support, operator);
    const address = ingressAddress(context, serving);

    const outputs = {
      operatorVersion: (this.operatorVersion = operatorVersion(context, operator)),
      servingVersion: (this.servingVersion = partVersion(context, "serving", serving)),
      eventingVersion: (this.eventingVersion = partVersion(context, "eventing", eventing)),
      operatorNamespace: (this.operatorNamespace = namespaceName(context, "operator", namespaces)),
      servingNamespace: (this.servingNamespace = namespaceName(context, "serving", namespaces)),
      eventingNamespace: (this.eventingNamespace = namespaceName(context, "eventing", namespaces)),
      ingressClass: (this.ingressClass = ingressClass(context, serving)),
      ingressIp: (this.ingressIp = address.ip),
      ingressHostname: (this.ingressHostname = address.hostname),
    };
    // Pending outputs make a program fail if it ends early. If it succeeded, Pulumi would delete the unregistered children.
    this.registerOutputs(outputs);
    const stages = Promise.all([context.update, operator, serving?.running, eventing?.running, address.found]);
    const completion = stages.then(([{ children }]) => children.verifyAll());
    const registered = async (): Promise<void> => {
      await completion;
      await Promise.all([serving, eventing].map((part) => part && urnOf(part.resource)));
      // The children that follow a custom resource reach the mocks within the same turn.
      await nextTurn();
    };
    internals.set(this, {
      serving: serving && onceRunning(serving),
      eventing: eventing && onceRunning(eventing),
      finished: () => context.checked.finally(registered),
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

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return (internals.get(this) as Internals).finished();
  }

  /** Mocks have no use for the outputs, and fail on them where the next test has already called `setMocks` again. */
  protected override registerOutputs(outputs?: pulumi.Inputs): void {
    if (!underMocks()) super.registerOutputs(outputs);
  }

  /** Pulumi makes `dependsOn: [stack]` wait for this. It starts inside `super()`, so it first lets the constructor finish. */
  protected override async initialize(): Promise<void> {
    await Promise.resolve();
    await internals.get(this)?.completion;
  }
}
