// The Operator: one typed resource for each object of its release.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import type { Plan } from "../plan";
import { isData } from "../plan/data";
import { MANIFEST_KEY, manifestConfigMap, manifestIdsIn } from "../plan/manifests";
import { OPERATOR_WEBHOOK, type OperatorPlan } from "../plan/operator";
import { configureDeployment } from "../plan/render/operator";
import { FOREGROUND, registerDrain } from "./drain";
import { awaitRollout } from "./gate";
import {
  annotated,
  MANAGED,
  type Namespace,
  NO_WAIT,
  registerNamespace,
  registerObject,
  registerPullSecret,
} from "./objects";
import { operatorRollout } from "./rollouts";
import { urnOf } from "./runtime";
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

export interface Operator {
  namespace: Namespace;
  /** The objects that a custom resource needs, once the Operator runs. */
  resources: Promise<pulumi.Resource[]>;
}

function operatorOf(plan: Plan): OperatorPlan {
  return plan.operator as OperatorPlan;
}

/** `beforeRestart` holds the writes that the Operator must find in place when a new pod of it starts. */
export function installOperator(scope: Scope, beforeRestart: Promise<pulumi.Resource[]>): Operator {
  const namespace = registerNamespace(scope, "operator", (plan) => operatorOf(plan).namespace);
  const register = async (): Promise<pulumi.Resource[]> => {
    const cleared = await scope.cleared;
    const { plan, operatorObjects, cluster, gated, stamp, input } = cleared;
    const drain = registerDrain(scope, cleared, "operator", namespace);
    // Its namespace, where that goes too, must wait for its pods to drain.
    const forDeployments = { ...(gated && NO_WAIT), ...(operatorOf(plan).namespace.create && FOREGROUND) };
    const child = (object: Manifest, dependsOn: pulumi.Resource[]): pulumi.Resource => {
      const name = `${scope.name}-operator-${object.kind.toLowerCase()}-${object.metadata.name}`;
      const marked = annotated(object, { ...MANAGED, ...WAITS[object.kind], ...stamp });
      if (object.kind !== "Deployment") return registerObject(name, marked, scope.options(dependsOn));
      const configured = input((each) =>
        configureDeployment(
          annotated(marked, forDeployments),
          operatorOf(each),
          each.settings.registry,
          mountedManifests(cleared),
        ),
      );
      return registerObject(name, configured, scope.options(dependsOn));
    };
    const tier = (objects: Manifest[], dependsOn: pulumi.Resource[]): pulumi.Resource[] =>
      objects.map((object) => child(object, dependsOn));
    const ofKind = (kinds: string[]): Manifest[] => operatorObjects.filter(({ kind }) => kinds.includes(kind));
    const base = [
      ...namespace.resources,
      ...drain.resources,
      ...operatorObjects
        .filter(({ kind }) => ![...CRD_KINDS, ...RUNNING_KINDS].includes(kind))
        .map((object) => child(object, object.metadata.namespace ? namespace.resources : [])),
      ...registerPullSecret(scope, cleared, "operator", operatorOf(plan).namespace.name, namespace),
      ...registerManifests(scope, cleared, namespace),
    ];
    const crds = tier(ofKind(CRD_KINDS), base);
    // The webhook drains for 45 s. Placed like the custom resources, it does so while Knative's own pods do.
    const idle = drain.resources.length > 0 ? idleWebhook(operatorObjects) : [];
    const needed = ofKind(RUNNING_KINDS).filter((object) => !idle.includes(object));
    const running = tier(needed, [...base, ...crds, ...(await beforeRestart)]);
    const deployments = [...running, ...tier(idle, running)].filter((each) => k8s.apps.v1.Deployment.isInstance(each));
    if (cluster && !pulumi.runtime.isDryRun()) {
      await Promise.all(deployments.map(urnOf));
      const names = ofKind(["Deployment"]).map(({ metadata }) => metadata.name);
      await awaitRollout(scope, operatorRollout(cluster, operatorOf(plan), names));
    }
    drain.holdDeployments(deployments);
    return [...base, ...crds, ...running];
  };
  return { namespace, resources: register() };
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
  const applied = manifestIdsIn(cluster?.facts.resources.flatMap(({ manifests }) => manifests) ?? []);
  return [...new Set([...operatorOf(plan).localManifests.map(({ id }) => id), ...applied])].sort();
}

function registerManifests(scope: Scope, { plan, stamp }: Cleared, namespace: Namespace): pulumi.Resource[] {
  const operator = operatorOf(plan);
  return operator.localManifests.map(({ id, text }) => {
    const metadata = {
      name: manifestConfigMap(id),
      namespace: operator.namespace.name,
      annotations: { ...MANAGED, ...stamp },
    };
    // A manifest may hold a Secret. An edited file is a new ConfigMap, so `protect` must not hold the old one.
    const data = { [MANIFEST_KEY]: /^\W*kind\W+Secret\b/m.test(text) ? pulumi.secret(text) : text };
    const options = { ...scope.options(namespace.resources), protect: false };
    return new k8s.core.v1.ConfigMap(`${scope.name}-operator-manifest-${id}`, { metadata, data }, options);
  });
}
