// The outputs of an application. Each depends on its object, and in `up` resolves when that is ready.
import * as pulumi from "@pulumi/pulumi";
import { toInput } from "../resources/inputs";
import { underMocks, unknownOutput } from "../resources/runtime";
import type { Reference } from "./args";
import type { Deployment, Outcome } from "./deploy";
import type { AppPlan } from "./plan/app";
import { refTo } from "./preflight";
import type { AppStatus, LiveApp } from "./readiness";

function after<T>({ resource, outcome }: Deployment, derive: (outcome: Outcome) => unknown): pulumi.Output<T> {
  return pulumi.all([outcome.then(derive), resource.urn]).apply(([value]) => value) as pulumi.Output<T>;
}

/** These come from the args, so a first preview knows them too. */
export function identity(deployment: Deployment): {
  name: pulumi.Output<string>;
  namespace: pulumi.Output<string>;
  ref: pulumi.Output<Reference>;
} {
  const planned = <T>(pick: (ref: Partial<Reference>) => unknown): pulumi.Output<T> =>
    after(deployment, ({ plan, masked }) => toInput(pick(refTo(plan.objects[0])), pick(refTo(masked.objects[0]))));
  return {
    name: planned(({ name }) => name),
    namespace: planned(({ namespace }) => namespace),
    ref: planned((ref) => ref),
  };
}

/**
 * A field of the status. The provider does not wait for the object, so what Pulumi has stored is from before it was
 * ready, and the cluster is asked. In a preview, `stays` says whether the update would leave the field as it is.
 */
export function fromStatus(
  deployment: Deployment,
  read: (status: AppStatus) => string | undefined,
  stays: (outcome: Outcome, live: LiveApp) => boolean | Promise<boolean> = () => true,
): pulumi.Output<string> {
  return after(deployment, async (outcome) => {
    const { gated, live, plan, masked } = outcome;
    const { status: stored } = deployment.resource as { status?: pulumi.Output<AppStatus | undefined> };
    if (!gated) return stored?.apply((status) => read(status ?? (underMocks() ? mockStatus(plan) : {})));
    const value = read(live?.status ?? {});
    if (!live || (pulumi.runtime.isDryRun() && !(value && (await stays(outcome, live))))) return unknownOutput();
    // A URL holds the namespace, which may be a secret.
    return plan.objects[0].metadata.namespace === masked.objects[0].metadata.namespace ? value : pulumi.secret(value);
  });
}

/** For a unit test whose mock returns no status: what a Knative without a domain would report. */
function mockStatus({ objects: [object] }: AppPlan): AppStatus {
  const { kind, name, namespace } = refTo(object);
  const url =
    kind === "Broker"
      ? `http://broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`
      : `http://${name}.${namespace}.svc.cluster.local`;
  return { url, address: { url }, latestReadyRevisionName: `${name}-00001` };
}
