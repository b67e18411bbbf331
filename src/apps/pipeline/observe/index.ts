// Step 3: reads the cluster and the stack's state. It decides nothing: `plan` does that from the result.
import * as pulumi from "@pulumi/pulumi";
import type { PartConfig } from "../../../core/component";
import { isSameObject, type LiveObject, type ObjectRef, refOf } from "../../../core/objects";
import { type Identity, wouldBeDeleted } from "../../../core/ownership";
import { readDependencies } from "../../../engine/guards/dependencies";
import type { Reporter } from "../../../engine/report";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import { liveObject } from "../../../kube/objects";
import type { KubeObject } from "../../../kube/types";
import { underMocks } from "../../../pulumi/run";
import { moveSecretVariables } from "../../pod/secret-variables";
import type { RenderedApp } from "../../shared/app";
import type { AppOnCluster, Kind } from "../../shared/kind";
import { partOf, readConfig } from "../../shared/knative-config";
import type { LiveApp } from "../../shared/readiness";
import { commonDependencies } from "../../shared/references";
import { isStoredIn, withRefsAsStored } from "../../shared/stored";
import { type Observed, type ObservedOnCluster, onCluster } from "../observed";
import { observeLastWrite } from "./last-write";
import { observeOwners } from "./owners";
import { observePlacement } from "./placement";
import { readFormerSource, readTemporaries } from "./temporaries";

/** A kind that each part has for as long as its CRDs are there. */
const KIND_OF_PART = {
  serving: { apiVersion: "serving.knative.dev/v1", kind: "Service" },
  eventing: { apiVersion: "eventing.knative.dev/v1", kind: "Broker" },
};

export async function observe(
  kind: Kind,
  rendered: RenderedApp,
  client: ClusterClient,
  identity: Identity,
  report: Reporter,
): Promise<Observed> {
  const [installed, ...found] = await Promise.all([
    readInstalled(client, kind),
    ...[rendered.main, ...rendered.companions].map(async (object) => ({
      ...object,
      live: await client.find<LiveApp>(refOf(object)),
    })),
  ]);
  const [{ live } = rendered.main] = found;
  const placement = await observePlacement(rendered, identity, report, { live });
  const objects = await observeOwners(rendered, found, identity, report);
  const writesNothing = pulumi.runtime.isDryRun();
  const app = onCluster(rendered, objects, { placement, writesNothing });

  const inspected = (await kind.inspect?.(app, client)) ?? {};
  if (inspected.note) report.note(inspected.note);
  const observing = kind.observe?.(app, client);
  const [ofKind, config, doomedWithEvents, temporaries, formerSource] = await Promise.all([
    observing,
    readConfigIfNeeded(client, kind, app, observing),
    readDoomedWithEvents(client, kind, placement.previousObjects, identity),
    readTemporaries(client, kind, app.main),
    readFormerSource(client, kind, app.main),
  ]);
  const { seen, dependencies: own = [] } = ofKind ?? {};
  const dependencies = await readDependencies(client, [
    ...commonDependencies(app),
    ...own,
    ...(inspected.dependencies ?? []),
  ]);
  const exists = (ref: ObjectRef): boolean => dependencies.some((each) => each.found && isSameObject(each.ref, ref));
  const lacksPodObject = own.some(({ admitsPod, ref }) => admitsPod && !exists(ref));
  const cluster = {
    ...installed,
    identity,
    objects,
    doomedWithEvents,
    dependencies,
    temporaries,
    formerSource,
    lastWrite: await observeLastWrite(app, report),
    lacksPodObject,
    config,
    seen,
    problems: inspected.problems,
  };
  return { placement, cluster, writesNothing };
}

/** Where the cluster is not read, the state still tells which resource holds the main object. */
export async function observeState(
  rendered: RenderedApp,
  identity: Pick<Identity, "urn" | "aliases">,
  report: Reporter,
): Promise<Observed> {
  return {
    placement: await observePlacement(rendered, identity, report),
    writesNothing: pulumi.runtime.isDryRun() || underMocks(),
  };
}

/** The CRDs of Serving and Eventing outlive an install, and so does an object's last status. Their webhooks do not. */
async function readInstalled(
  client: ClusterClient,
  kind: Kind,
): Promise<Pick<ObservedOnCluster, "servesKind" | "hasPart" | "version">> {
  const part = partOf(kind);
  const webhookName = `webhook.${part}.knative.dev`;
  const [ofKind, ofPart, webhook] = await Promise.all([
    client.resourceOf(kind),
    client.resourceOf(KIND_OF_PART[part]),
    client
      .get<KubeObject>(apiPath("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", "", webhookName))
      .catch(client.unlessForbidden("whether Knative is still installed")),
  ]);
  const isRemoved = ofPart !== undefined && webhook === undefined;
  const version = webhook === FORBIDDEN ? undefined : webhook?.metadata?.labels?.["app.kubernetes.io/version"];
  return { servesKind: ofKind !== undefined && !isRemoved, hasPart: ofPart !== undefined && !isRemoved, version };
}

/** An object that runs unchanged is not validated again, as a limit that has been lowered since does not stop it. */
async function readConfigIfNeeded(
  client: ClusterClient,
  kind: Kind,
  app: AppOnCluster,
  observing: Promise<{ seen?: unknown }> | undefined,
): Promise<PartConfig | undefined> {
  if (!app.lacksConfig) return undefined;
  const { main } = kind.fillIn?.(app, (await observing)?.seen) ?? app;
  const { metadata, spec, live } = withRefsAsStored(moveSecretVariables({ ...app, main }, kind.podAt).main);
  const isUnchanged =
    live &&
    isStoredIn(spec, live.spec) !== false &&
    isStoredIn(metadata.annotations ?? {}, live.metadata.annotations ?? {}) !== false &&
    app.companions.every((companion) => companion.live);
  return isUnchanged ? undefined : readConfig(client, partOf(kind));
}

async function readDoomedWithEvents(
  client: ClusterClient,
  kind: Kind,
  previousObjects: ObjectRef[],
  identity: Identity,
): Promise<LiveObject[]> {
  const doomed: LiveObject[] = [];
  for (const ref of previousObjects.filter((each) => kind.holdsEvents && each.kind === kind.kind)) {
    const found = await client.find(ref, true);
    const object = found && liveObject(ref, found);
    if (object && wouldBeDeleted(object, identity)) doomed.push(object);
  }
  return doomed;
}
