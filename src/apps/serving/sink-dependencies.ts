// Where a Service's revisions send their events, so that no update deletes such a sink. A revision cannot change, so the
// stable revision of a canary keeps its `K_SINK` when the arg `sink` or a SinkBinding gives the Service another.
import type { Dependency } from "../../core/owned-objects";
import { isUnknown } from "../../core/unknown";
import { FORBIDDEN } from "../../kube/errors";
import { isBound, ownSinkOf, variableOf } from "../pod/binding";
import type { DestinationUrl } from "../shared/addresses";
import { dependenciesOfReferences } from "../shared/references";
import type { ServiceSpec } from "../shared/specs";
import { type NamedRevisions, namedTargetsOf } from "./named-revisions";
import { refOfSink } from "./sink-address";
import { type ServiceOnCluster, targetsOf } from "./types";

/** The objects that the arg `sink` names now, and named in the revisions that the traffic has by name. */
export function dependenciesOfSinks(app: ServiceOnCluster, revisions: NamedRevisions): Dependency[] {
  const { metadata, live } = app.main;
  const { ref, uri, caCerts: CACerts } = app.settings.sink ?? {};
  const running = { sink: { ref: ownSinkOf(live?.spec?.template) } };
  const ofNamedTargets = namedTargetsOf(app).flatMap(({ name, path, getsRequests }) => {
    const kept = getsRequests && refOfSink(ownSinkOf(revisions.get(name)), metadata.namespace);
    return kept ? { ref: kept, path, user: `the revision ${name}`, required: false } : [];
  });
  return [...dependenciesOfReferences(app, { sink: { ref, uri, CACerts } }, running), ...ofNamedTargets];
}

/** The `K_SINK` of each revision that gets requests by its name, wherever that came from. `planned` has the traffic. */
export function urlsOfPinned(
  app: ServiceOnCluster,
  planned: ServiceSpec[],
  revisions: NamedRevisions,
): DestinationUrl[] {
  const template = app.main.live?.spec?.template;
  // A revision that was not read is the newest, or is about to be. A SinkBinding is written after its Service, so that
  // revision has the sink that the binding had so far.
  const boundTemplate = isBound(template) ? template : undefined;
  return [...new Set(planned.flatMap(pinnedRevisions))].flatMap((name) => {
    const revision = revisions.get(name) ?? boundTemplate;
    // `dependenciesOfSinks` has the sink of a revision that names it.
    const url = revision !== FORBIDDEN && !ownSinkOf(revision)?.name && variableOf(revision, "K_SINK")?.value;
    return url ? { url, path: app.settings.canary ? "canary" : "traffic", user: `the revision ${name}` } : [];
  });
}

/** The revisions that get requests by their names. */
export function pinnedRevisions(spec: ServiceSpec | undefined): string[] {
  return targetsOf(spec).flatMap(({ revisionName: name, percent, tag }) =>
    name && !isUnknown(name) && (percent || tag) ? name : [],
  );
}
