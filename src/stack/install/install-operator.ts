// The Operator: one typed resource for each object of its release.
import * as pulumi from "@pulumi/pulumi";
import { isData } from "../../core/data";
import type { Labels, Manifest } from "../../core/objects";
import { FORCED, FOREGROUND, MANAGED, NO_WAIT } from "../../engine/register";
import {
  isOwnManifest,
  MANIFEST_KEY,
  manifestHolder,
  manifestIdsIn,
  manifestPath,
  type Mount,
  type MountedManifest,
} from "../model/manifests";
import { OPERATOR_WEBHOOK } from "../model/spec";
import { operatorOf } from "../plan";
import { configureDeployment } from "../plan/render/operator-deployments";
import { type Namespace, type Namespaces, registerPullSecret } from "./namespaces";
import { annotated, registerObject } from "./objects";
import { awaitOperator } from "./rollouts";
import type { Supports } from "./support";
import { operatorObjectsOf, type StackUpdate, type StartedStack } from "./update";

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

/** The rollout gate waits for the pods. Unlike `skipAwait`, this leaves the provider's wait for a deletion on. */
const UNTIL_STORED = { "pulumi.com/waitFor": "jsonpath={.metadata.uid}" };

/** Resolves once the Operator runs, with what a custom resource must depend on. */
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
  const child = (shipped: Manifest, dependsOn: pulumi.Resource[]): pulumi.Resource => {
    const subject = `${shipped.kind.toLowerCase()}-${shipped.metadata.name}`;
    const managed = CRD_KINDS.includes(shipped.kind) ? FORCED : MANAGED;
    const marked = annotated(shipped, { ...managed, ...WAITS[shipped.kind], ...ownerAnnotations });
    const object = shipped.kind === "Deployment" ? configured(marked) : marked;
    return registerObject(update, { child: { role: "released", part: "operator", subject }, object, dependsOn });
  };
  const tier = (objects: Manifest[], dependsOn: pulumi.Resource[]): pulumi.Resource[] =>
    objects.map((object) => child(object, dependsOn));
  const ofKind = (kinds: string[]): Manifest[] => operatorObjects.filter(({ kind }) => kinds.includes(kind));

  const base = [
    ...namespace.resources,
    ...operatorObjects
      .filter(({ kind }) => ![...CRD_KINDS, ...RUNNING_KINDS].includes(kind))
      .map((object) => child(object, object.metadata.namespace ? namespace.resources : [])),
    ...registerPullSecret(update, "operator", namespace),
    ...registerManifests(update, namespace),
  ];
  const crds = tier(ofKind(CRD_KINDS), base);
  await children.verify([...base, ...crds]);
  // The webhook drains for 45 s. Where nothing depends on it, `destroy` deletes it together with the custom resources.
  const idle = ownNamespace && waitsForReadiness ? idleWebhook(operatorObjects) : [];
  const needed = ofKind(RUNNING_KINDS).filter((object) => !idle.includes(object));
  const running = tier(needed, [...base, ...crds, ...beforeOperator]);
  await children.verify([...running, ...tier(idle, running)]);
  await awaitOperator(update, plan.operator);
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

function manifestsOf({ plan, loaded }: StackUpdate): MountedManifest[] {
  return [...operatorOf(plan).manifests, ...(loaded?.dataPlanes.manifests ?? [])];
}

/**
 * The manifests of this update, and those that the Operator last applied: it reads the old file
 * once more to learn which objects to remove.
 */
function mountedManifests(update: StackUpdate): Mount[] {
  const applied = manifestIdsIn(update.cluster?.facts.resources.flatMap(({ manifests }) => manifests) ?? []);
  const own = manifestsOf(update);
  return [...new Set([...own.map(({ id }) => id), ...applied])].sort().map((id) => {
    const file = own.find((each) => each.id === id);
    // Of a user's file that the program no longer has, it is not known which of the two holds it.
    return { id, inSecret: file ? file.holdsSecret === true : isOwnManifest(manifestPath(id)) ? false : undefined };
  });
}

function registerManifests(update: StackUpdate, namespace: Namespace): pulumi.Resource[] {
  return manifestsOf(update).map(({ id, text, holdsSecret }) => {
    const annotations = { ...MANAGED, ...update.ownerAnnotations };
    const metadata = { name: manifestHolder(id), namespace: namespace.name, annotations };
    const object = holdsSecret
      ? { apiVersion: "v1", kind: "Secret", metadata, stringData: { [MANIFEST_KEY]: pulumi.secret(text) } }
      : { apiVersion: "v1", kind: "ConfigMap", metadata, data: { [MANIFEST_KEY]: text } };
    const dependsOn = namespace.resources;
    return registerObject(update, {
      child: { role: "manifest", part: "operator", subject: id },
      object,
      dependsOn,
      transient: true,
    });
  });
}
