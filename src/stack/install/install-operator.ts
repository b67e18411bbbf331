// The Operator: one typed resource for each object of its release.
import type * as pulumi from "@pulumi/pulumi";
import { isData } from "../../core/data";
import type { Labels, Manifest } from "../../core/objects";
import { FORCED, FOREGROUND, MANAGED, NO_WAIT } from "../../engine/register";
import { OPERATOR_WEBHOOK } from "../model/spec";
import { operatorOf } from "../plan";
import { configureDeployment } from "../plan/render/operator-deployments";
import { mountedManifests, registerManifests } from "./manifests";
import { type Namespaces, registerPullSecret } from "./namespaces";
import { annotated, registerObject } from "./objects";
import { awaitOperator } from "./rollouts";
import type { Supports } from "./support";
import { operatorObjectsOf, type StartedStack } from "./update";

/**
 * The Operator's objects are created in three tiers: the small ones, the CRDs, and what runs. Pulumi saves the state
 * after every resource, and the CRDs are most of it, so it is faster to create them late and delete them early.
 */
const CRD_KINDS = ["CustomResourceDefinition"];
const RUNNING_KINDS = ["Deployment", "Service"];

const WAITS: Record<string, Labels> = {
  CustomResourceDefinition: { "pulumi.com/waitFor": "condition=Established" },
  // Its Deployment is awaited, and the provider's wait for endpoints would add ten seconds.
  Service: NO_WAIT,
};

/** The readiness wait looks after the pods. Unlike `skipAwait`, this leaves the provider's wait for a deletion on. */
const UNTIL_STORED = { "pulumi.com/waitFor": "jsonpath={.metadata.uid}" };

/** Resolves once the Operator runs, with the resources that a KnativeServing or KnativeEventing must depend on. */
export async function installOperator(
  started: StartedStack,
  namespaces: Promise<Namespaces>,
  support: Promise<Supports>,
): Promise<pulumi.Resource[]> {
  const [update, { operator: namespace }, { beforeOperator }] = await Promise.all([
    started.update,
    namespaces,
    support,
  ]);
  const { plan, waitsForReadiness, ownerAnnotations, providerAnnotation, children, input } = update;
  const operatorObjects = operatorObjectsOf(update);
  if (!plan.operator) return beforeOperator;

  // Where the namespace is ours, its deletion must wait until the pods have drained.
  const ownNamespace = namespace.resources.length > 0;
  const forDeployments = {
    ...providerAnnotation,
    ...(waitsForReadiness && UNTIL_STORED),
    ...(ownNamespace && FOREGROUND),
  };
  const mounted = mountedManifests(update);
  const configured = (deployment: Manifest): Manifest =>
    input((each) =>
      configureDeployment(annotated(deployment, forDeployments), operatorOf(each), each.settings.registry, mounted),
    );
  const register = (shipped: Manifest, dependsOn: pulumi.Resource[]): pulumi.Resource => {
    const subject = `${shipped.kind.toLowerCase()}-${shipped.metadata.name}`;
    const managed = CRD_KINDS.includes(shipped.kind) ? FORCED : MANAGED;
    const withAnnotations = annotated(shipped, { ...managed, ...WAITS[shipped.kind], ...ownerAnnotations });
    const object = shipped.kind === "Deployment" ? configured(withAnnotations) : withAnnotations;
    return registerObject(update, { child: { role: "released", part: "operator", subject }, object, dependsOn });
  };
  const registerTier = (objects: Manifest[], dependsOn: pulumi.Resource[]): pulumi.Resource[] =>
    objects.map((object) => register(object, dependsOn));
  const ofKind = (kinds: string[]): Manifest[] => operatorObjects.filter(({ kind }) => kinds.includes(kind));

  const base = [
    ...namespace.resources,
    ...operatorObjects
      .filter(({ kind }) => ![...CRD_KINDS, ...RUNNING_KINDS].includes(kind))
      .map((object) => register(object, object.metadata.namespace ? namespace.resources : [])),
    ...registerPullSecret(update, "operator", namespace),
    ...registerManifests(update, namespace),
  ];
  const crds = registerTier(ofKind(CRD_KINDS), base);
  await children.verify([...base, ...crds]);
  // The webhook drains for 45 s. Where nothing depends on it, `destroy` deletes it together with the custom resources.
  const idle = ownNamespace && waitsForReadiness ? idleWebhook(operatorObjects) : [];
  const needed = ofKind(RUNNING_KINDS).filter((object) => !idle.includes(object));
  const running = registerTier(needed, [...base, ...crds, ...beforeOperator]);
  await children.verify([...running, ...registerTier(idle, running)]);
  await awaitOperator(update, plan.operator);
  return [...base, ...crds, ...running];
}

/**
 * The Deployment of the Operator's webhook, if nothing calls it: the release has no admission webhook, and no CRD with
 * two versions.
 */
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
