// The Operator: one typed resource for each object of its release.
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import type { Plan } from "../plan";
import { isData } from "../plan/data";
import { MANIFEST_KEY, manifestConfigMap, manifestIdsIn } from "../plan/manifests";
import { OPERATOR_WEBHOOK, type OperatorPlan } from "../plan/operator";
import { configureDeployment } from "../plan/render/operator";
import { FOREGROUND } from "./drain";
import { awaitRollout } from "./gate";
import type { Namespace, Namespaces } from "./namespaces";
import { annotated, MANAGED, NO_WAIT, registerObject, registerPullSecret } from "./objects";
import { operatorRollout } from "./rollouts";
import type { Cleared, Scope } from "./scope";

/**
 * The tiers after the first. Pods start last, as they need their accounts, rights, config and CRDs. The
 * CRDs are most of the state, which Pulumi saves after every resource, so they come late and go early.
 */
const CRD_KINDS = ["CustomResourceDefinition"];
const RUNNING_KINDS = ["Deployment", "Service"];

const WAITS: Record<string, Labels> = {
  CustomResourceDefinition: { "pulumi.com/waitFor": "condition=Established" },
  // Its Deployment is awaited, and the provider's wait for endpoints would add ten seconds.
  Service: NO_WAIT,
};

/** The rollout gate waits for the pods. Unlike `skipAwait`, this leaves the provider's wait for a deletion on. */
const UNTIL_STORED = { "pulumi.com/waitFor": "jsonpath={.metadata.uid}" };

function operatorOf(plan: Plan): OperatorPlan {
  return plan.operator as OperatorPlan;
}

/**
 * Gives the objects that a custom resource needs, once the Operator runs. `beforeRestart` holds the writes that the
 * Operator must find in place when a new pod of it starts.
 */
export async function installOperator(
  scope: Scope,
  namespaces: Promise<Namespaces>,
  beforeRestart: Promise<pulumi.Resource[]>,
): Promise<pulumi.Resource[]> {
  const [cleared, { operator: namespace }] = await Promise.all([scope.cleared, namespaces]);
  const { plan, operatorObjects, cluster, gated, stamp, providerStamp, children, input } = cleared;
  // Its namespace, where that goes too, must wait for its pods to drain.
  const ownNamespace = namespace.resources.length > 0;
  const forDeployments = { ...providerStamp, ...(gated && UNTIL_STORED), ...(ownNamespace && FOREGROUND) };
  const configured = (deployment: Manifest): Manifest =>
    input((each) =>
      configureDeployment(
        annotated(deployment, forDeployments),
        operatorOf(each),
        each.settings.registry,
        mountedManifests(cleared),
      ),
    );
  const child = (shipped: Manifest, dependsOn: pulumi.Resource[]): pulumi.Resource => {
    const suffix = `${shipped.kind.toLowerCase()}-${shipped.metadata.name}`;
    const marked = annotated(shipped, { ...MANAGED, ...WAITS[shipped.kind], ...stamp });
    const object = shipped.kind === "Deployment" ? configured(marked) : marked;
    return registerObject(scope, cleared, { part: "operator", suffix, object, dependsOn });
  };
  const tier = (objects: Manifest[], dependsOn: pulumi.Resource[]): pulumi.Resource[] =>
    objects.map((object) => child(object, dependsOn));
  const ofKind = (kinds: string[]): Manifest[] => operatorObjects.filter(({ kind }) => kinds.includes(kind));

  const base = [
    ...namespace.resources,
    ...operatorObjects
      .filter(({ kind }) => ![...CRD_KINDS, ...RUNNING_KINDS].includes(kind))
      .map((object) => child(object, object.metadata.namespace ? namespace.resources : [])),
    ...registerPullSecret(scope, cleared, "operator", namespace),
    ...registerManifests(scope, cleared, namespace),
  ];
  const crds = tier(ofKind(CRD_KINDS), base);
  await children.verify([...base, ...crds]);
  // The webhook drains for 45 s. Placed like the custom resources, it does so while Knative's own pods do.
  const idle = ownNamespace && gated ? idleWebhook(operatorObjects) : [];
  const needed = ofKind(RUNNING_KINDS).filter((object) => !idle.includes(object));
  const running = tier(needed, [...base, ...crds, ...(await beforeRestart)]);
  await children.verify([...running, ...tier(idle, running)]);
  if (cluster && !pulumi.runtime.isDryRun()) {
    const names = ofKind(["Deployment"]).map(({ metadata }) => metadata.name);
    await awaitRollout(scope, operatorRollout(cluster, operatorOf(plan), names));
  }
  return [...base, ...crds, ...running];
}

/** The Operator's webhook, where nothing calls it: with no admission to do, and no versions to convert between. */
function idleWebhook(objects: Manifest[]): Manifest[] {
  const isCalled = objects.some(
    ({ kind, spec }) =>
      kind.endsWith("WebhookConfiguration") ||
      (isData(spec) && Array.isArray(spec.versions) && spec.versions.length > 1),
  );
  return objects.filter(
    ({ kind, metadata }) => !isCalled && kind === "Deployment" && metadata.name === OPERATOR_WEBHOOK,
  );
}

/**
 * The local manifests of the plan, and those that the Operator last applied: it reads the old file
 * once more to learn which objects to remove.
 */
function mountedManifests({ plan, cluster }: Cleared): string[] {
  const applied = manifestIdsIn(cluster?.situation.facts.resources.flatMap(({ manifests }) => manifests) ?? []);
  return [...new Set([...operatorOf(plan).localManifests.map(({ id }) => id), ...applied])].sort();
}

function registerManifests(scope: Scope, cleared: Cleared, namespace: Namespace): pulumi.Resource[] {
  return operatorOf(cleared.plan).localManifests.map(({ id, text, holdsSecret }) => {
    const object = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: {
        name: manifestConfigMap(id),
        namespace: namespace.name,
        annotations: { ...MANAGED, ...cleared.stamp },
      },
      data: { [MANIFEST_KEY]: holdsSecret ? pulumi.secret(text) : text },
    };
    // An edited file is a new ConfigMap, so `protect` must not hold the old one.
    const options = { protect: false };
    const dependsOn = namespace.resources;
    return registerObject(scope, cleared, { part: "operator", suffix: `manifest-${id}`, object, dependsOn, options });
  });
}
