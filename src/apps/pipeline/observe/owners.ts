// Finds the other resources of this stack that have one of an application's objects.
import { ANNOTATIONS, type Identity, ownership, parseUrn } from "../../../core/ownership";
import { childName } from "../../../core/roles";
import type { Reporter } from "../../../engine/report";
import { readState } from "../../../engine/state";
import { perRun } from "../../../pulumi/run";
import type { AppObject, RenderedApp } from "../../shared/app";
import type { LiveApp } from "../../shared/readiness";
import { keyOf, type ObservedObject } from "../observed";
import { childUrn, isOwnChild } from "./placement";

/** The resource names of the children of all applications that the program has constructed so far. */
const declaredChildren = perRun(() => new Set<string>());

/** Call it in the constructor, so that the names are known before any application is observed. */
export function declareChildren({ facts, main, companions }: RenderedApp): void {
  for (const { child } of [main, ...companions]) declaredChildren().add(childName(facts.resourceName, child));
}

/** `found` are the application's objects, each with its `live`. The result has each of them by `keyOf`. */
export async function observeOwners(
  app: RenderedApp,
  found: AppObject[],
  identity: Identity,
  report: Reporter,
): Promise<Map<string, ObservedObject>> {
  const hasForeign = found.some(({ live }) => live && ownershipOf(live, identity) === "foreign");
  const stored = (hasForeign && (await readState(report))) || [];
  const companions = found.filter(({ child }) => child.role !== "object");
  const entries = found.map((object): [string, ObservedObject] => {
    const { live } = object;
    const other = stored.find(
      (each) =>
        each.uid !== undefined &&
        each.uid === live?.metadata.uid &&
        ownership(each, identity) === "foreign" &&
        !isOwnChild(each, app, identity),
    );
    const formerOwner = companions.includes(object) ? formerOwnerOf(object, companions, app, identity) : undefined;
    return [keyOf(object), { live, formerOwner, otherResource: other?.urn }];
  });
  return new Map(entries);
}

/**
 * A domain's ClusterDomainClaim and DomainMapping have the same name, and change hands together. So the owner of either
 * counts for both, even where the DomainMapping is in another namespace and was therefore not found.
 */
function formerOwnerOf(
  companion: AppObject,
  companions: AppObject[],
  { facts }: RenderedApp,
  identity: Identity,
): ObservedObject["formerOwner"] {
  const namesakes = companions.filter(({ live }) => live?.metadata.name === companion.metadata.name);
  const ofSibling = [companion, ...namesakes].find(({ live }) => live && ownershipOf(live, identity) === "sibling");
  const urn = ofSibling?.live?.metadata.annotations?.[ANNOTATIONS.owner];
  if (!urn) return undefined;
  const { name } = parseUrn(urn);
  const stillDeclaresIt = name !== facts.resourceName && declaredChildren().has(childName(name, companion.child));
  return { urn, childUrn: childUrn(urn, companion, companion.child), stillDeclaresIt };
}

function ownershipOf({ metadata: { annotations = {} } }: LiveApp, identity: Identity): ReturnType<typeof ownership> {
  return ownership({ annotations }, identity);
}
