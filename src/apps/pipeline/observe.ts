// An application's part in preflight: what it reads of the cluster and of the state, and the checks that it runs on that.
import * as pulumi from "@pulumi/pulumi";
import { gainedProblems } from "../../core/component";
import { isSameObject, refOf } from "../../core/objects";
import { type Identity, ownership, parseUrn, ANNOTATIONS, wouldBeDeleted } from "../../core/ownership";
import type { Problem } from "../../core/problems";
import { hasUnknown } from "../../core/unknown";
import { type ObservedDependency, readDependencies } from "../../engine/guards/dependencies";
import type { Findings, Preflight } from "../../engine/preflight";
import type { Reporter } from "../../engine/report";
import { perRun, underMocks } from "../../pulumi/run";
import { readState } from "../../engine/state";
import { apiPath, type ClusterClient } from "../../kube/client";
import { liveObject } from "../../kube/objects";
import { type AppContext, type AppPlan, type Inspected, type Kind, objectTypeOf } from "../shared/kind";
import { BROKER } from "../eventing/broker";
import { SERVICE } from "../serving";
import { commonDependencies } from "../shared/references";
import {
  type AppFacts,
  checkForeign,
  checkInstalled,
  ownedObjectsOfApp,
  duplicate,
  exclusiveKeysOfApp,
  lostEvents,
  stillHeld,
} from "./refusals";
import type { LiveApp } from "../shared/readiness";
import { partServing, readConfig } from "../shared/knative-config";
import { checkImmutable, isStoredIn } from "../shared/stored";
import { childUrn, isOwnChild, placeApp, type Placement } from "./placement";

export interface Facts extends AppFacts, Inspected {
  placement: Placement;
  context: Partial<AppContext>;
  dependencies: ObservedDependency[];
  /** Whether an object without which Kubernetes refuses the pod is absent, or may not be read. */
  lacksPodObject: boolean;
  problems: Problem[];
  /** For each of the plan's objects, the URN of the resource that it passes to this component from. */
  takenFrom: (string | undefined)[];
}

export type Found = Facts & Findings<AppPlan>;

/** The names of the children of all applications so far. They are known before any of those has reached its preflight. */
export const declaredChildren = perRun(() => new Set<string>());

export function preflightOf(component: pulumi.Resource, kind: Kind): Preflight<AppPlan, Facts, Found> {
  return {
    awaits: ({ objects }) => (hasUnknown(objects.map(refOf)) ? "the namespace" : undefined),
    exclusiveKeys: exclusiveKeysOfApp,
    checkUnread(plan) {
      const isUpdate = !pulumi.runtime.isDryRun() && !underMocks();
      return [
        ...checkInstalled(kind, plan),
        ...(isUpdate ? gainedProblems(plan, plan.withContext({ unread: true })) : []),
      ];
    },
    read: (client, plan, identity, report) => readApp(component, kind, client, plan, identity, report),
    check(planned, facts, identity) {
      const plan = planned.withContext(facts.context);
      const ownedObjects = ownedObjectsOfApp(kind, plan, facts, identity);
      const absent = checkInstalled(kind, plan, facts, pulumi.runtime.isDryRun());
      const problems = [
        ...absent,
        ...checkForeign(kind, plan, ownedObjects, identity),
        ...facts.problems,
        ...gainedProblems(planned, plan),
      ];
      return { ...facts, plan, ownedObjects, problems };
    },
  };
}

async function readApp(
  component: pulumi.Resource,
  kind: Kind,
  client: ClusterClient,
  plan: AppPlan,
  identity: Identity,
  report: Reporter,
): Promise<Facts> {
  const [installed, ...before] = await Promise.all([
    readInstalled(client, kind),
    ...plan.objects.map((object) => client.find<LiveApp>(refOf(object))),
  ]);
  const placement = await placeApp(component, plan, report, before);
  const { left, inState } = placement;
  const [live = null] = before;
  // What runs is not judged again, as a limit that was lowered since does not stop it.
  const wantsConfig = plan.wantsConfig && (!live || isStoredIn(plan.objects[0].spec, live.spec) === false);
  const [inspected, clusterConfig] = await Promise.all([
    kind.inspect?.({ client, plan: live ? plan.withContext({ live }) : plan, before, left }),
    wantsConfig ? readConfig(client, partServing(kind)) : undefined,
  ]);
  const dependencies = await readDependencies(client, [
    ...commonDependencies(plan, before[0]),
    ...(inspected?.dependencies ?? []),
  ]);
  const { takenFrom, duplicates } = findTransfers(plan, before, identity);
  const problems = [
    ...(inspected?.problems ?? []),
    ...duplicates,
    ...plan.objects.flatMap((object, index) => {
      const stored = index > 0 && before[index];
      const found = stored ? [...checkImmutable(objectTypeOf(kind, object), object, plan.context, stored)] : [];
      return found.map((each) => ({ ...each, path: object.path }));
    }),
    ...(await checkOtherHolders(plan, before, identity, report)),
  ];
  for (const ref of left.filter((old) => kind.holdsEvents && old.kind === kind.kind)) {
    const found = await client.find(ref, true);
    const old = found && liveObject(ref, found);
    if (old && wouldBeDeleted(old, identity)) problems.push(lostEvents(old, plan.objects[0]));
  }
  const context = { ...inspected?.context, live, clusterConfig };
  return {
    ...inspected,
    context,
    before,
    ...installed,
    lacksPodObject: (inspected?.dependencies ?? []).some(
      ({ admitsPod, ref }) =>
        admitsPod && !dependencies.some((dependency) => dependency.found && isSameObject(dependency.ref, ref)),
    ),
    inState,
    placement,
    dependencies,
    problems,
    takenFrom,
  };
}

/** The CRDs of Serving and Eventing outlive an install, and so does an object's last status. Their webhooks do not. */
async function readInstalled(client: ClusterClient, kind: Kind): Promise<Pick<AppFacts, "served" | "hasPart">> {
  const part = partServing(kind);
  const [resource, ofPart, webhook] = await Promise.all([
    client.resourceOf(kind),
    client.resourceOf(part === "serving" ? SERVICE : BROKER),
    client
      .get(
        apiPath("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", "", `webhook.${part}.knative.dev`),
      )
      .catch(client.unlessForbidden("whether Knative is still installed")),
  ]);
  const isRemoved = ofPart !== undefined && webhook === undefined;
  return { served: resource !== undefined && !isRemoved, hasPart: ofPart !== undefined && !isRemoved };
}

/** Companions of one name belong together, so the owner of one is that of the others, wherever those are now. */
function findTransfers(
  { objects, context }: AppPlan,
  before: (LiveApp | undefined)[],
  identity: Identity,
): { takenFrom: Facts["takenFrom"]; duplicates: Problem[] } {
  const duplicates: Problem[] = [];
  const takenFrom = objects.map((object, index) => {
    const owner = [before[index], ...before.slice(1).filter((live) => live?.metadata.name === object.metadata.name)]
      .map((live) => live?.metadata.annotations ?? {})
      .find((annotations) => ownership({ annotations }, identity) === "sibling")?.[ANNOTATIONS.owner];
    if (index === 0 || !owner) return undefined;
    const { name } = parseUrn(owner);
    if (name !== context.name && declaredChildren().has(`${name}-${object.suffix}`))
      duplicates.push(duplicate(object, owner));
    return childUrn(owner, object, object.suffix);
  });
  return { takenFrom, duplicates };
}

/** An object that is adopted from another resource of this stack would go with that resource. */
async function checkOtherHolders(
  plan: AppPlan,
  before: (LiveApp | undefined)[],
  identity: Identity,
  report: Reporter,
): Promise<Problem[]> {
  const isForeign = ({ metadata: { annotations = {} } }: LiveApp): boolean =>
    ownership({ annotations }, identity) === "foreign";
  if (!before.some((live) => live && isForeign(live))) return [];
  const stored = (await readState(report)) ?? [];
  return plan.objects.flatMap((object, index) => {
    const holder = stored.find(
      (each) =>
        each.uid === before[index]?.metadata.uid &&
        ownership(each, identity) === "foreign" &&
        !isOwnChild(each, plan, identity),
    );
    return holder?.uid ? stillHeld(refOf(object), holder.urn) : [];
  });
}
