// Looks at the applications once, and judges each as `up` would.
import { APP_KINDS } from "../../apps/kinds";
import { resourceKind } from "../../apps/resource";
import { SERVICE } from "../../apps/serving";
import { isApplication, listApplications, type ListedApp } from "../../apps/shared/listing";
import { pending, pendingApp, type Readiness } from "../../apps/shared/readiness";
import { groupsOf } from "../../core/data";
import { describeObject, groupOf, type ObjectRef } from "../../core/objects";
import { listed } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { asForbidden, ClusterError, FORBIDDEN } from "../../kube/errors";
import { type Route, routesOf } from "../flow/routes";
import type { ClusterOptions } from "../live";
import { adviceFor, type AppName, findNamed } from "./named";
import type { Revisions, RevisionStatus } from "./revisions";
import { lookAtService, type ServiceLook } from "./service";

export interface Selection extends ClusterOptions {
  /** Left out, the applications of all namespaces are read. */
  namespace?: string;
  /** The one application to look at in full. */
  only?: AppName;
}

export interface ApplicationStatus extends ObjectRef {
  ready: boolean;
  url?: string;
  /** For a Service: the newest revision and those that are routed to, or for `status NAME` all of them. */
  revisions?: RevisionStatus[];
  /** For a Service: whether a person has set its traffic, which updates then leave as it is. */
  held?: boolean;
  /** Its own routes. For `status NAME`, also those of other applications that start or end at this one. */
  routes: Route[];
  /** Why it is not ready. */
  problems: string[];
  /** The faults that leave it ready, such as a canary that has failed and gets no requests. */
  warnings: string[];
}

export interface Applications {
  applications: ApplicationStatus[];
  /** The resources that may not be read. */
  forbidden: string[];
  /** What to try, where no application has the name that was asked for. */
  advice?: string;
}

export async function readApplications(cluster: ClusterClient, selection: Selection): Promise<Applications> {
  const { namespace, only } = selection;
  const client = readingOnce(cluster);
  const { objects, forbidden } = await listApplications(client, { namespace, preferred: APP_KINDS });
  if (objects.length === 0 && forbidden.length > 0) throw new ClusterError(`you may not list ${listed(forbidden, 3)}`);
  const revisions = revisionsByNamespace(objects);
  const look = (live: ListedApp): Promise<ApplicationStatus> =>
    lookAt(client, live, {
      ...selection,
      revisions: revisions.get(live.metadata.namespace) ?? new Map(),
      inFull: only !== undefined,
      onForbidden: (resource) => forbidden.includes(resource) || forbidden.push(resource),
    });
  // An object that another Knative object owns, such as a Revision, is not listed. Its faults show in its owner's status.
  const own = objects.filter(({ metadata }) => !metadata.ownerReferences?.some(isApplication));
  if (only) {
    const named = findNamed(only, own, forbidden);
    if (!named) return { applications: [], forbidden, advice: adviceFor(only, own) };
    return { applications: [{ ...(await look(named)), routes: routesAround(named, own) }], forbidden };
  }
  const applications = await Promise.all(own.map(look));
  const keyOf = (each: ApplicationStatus): string => [each.namespace, each.kind, each.name].join(" ");
  return { applications: applications.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)), forbidden };
}

function revisionsByNamespace(objects: ListedApp[]): Map<string | undefined, Revisions> {
  const revisions = objects.filter(({ kind }) => kind === "Revision");
  return new Map(
    groupsOf(revisions, ({ metadata }) => String(metadata.namespace)).map((all) => [
      all[0].metadata.namespace,
      new Map(all.map((each) => [each.metadata.name, each])),
    ]),
  );
}

function ownRoutes({ kind, metadata: { namespace, name }, spec }: ListedApp): Route[] {
  return routesOf({ kind, namespace, name }, spec);
}

function routesAround({ kind, metadata }: ListedApp, all: ListedApp[]): Route[] {
  const id = describeObject({ kind, namespace: metadata.namespace, name: metadata.name });
  return all.flatMap(ownRoutes).filter(({ from, to, via }) => [from, to, via].map(describeObject).includes(id));
}

/**
 * The same client, except that it asks for each path only once. Every Broker looks through the Triggers of its namespace,
 * and every source through the Deployments, so without this the time would grow with the square of the applications.
 */
export function readingOnce(client: ClusterClient): ClusterClient {
  const answers = new Map<string, Promise<unknown>>();
  const get = (path: string, timeoutMs?: number, accept?: string): Promise<unknown> => {
    const key = `${path} ${accept}`;
    const answer = answers.get(key) ?? client.get(path, timeoutMs, accept);
    answers.set(key, answer);
    return answer;
  };
  return Object.assign(Object.create(client) as ClusterClient, { get });
}

async function lookAt(client: ClusterClient, live: ListedApp, look: ServiceLook): Promise<ApplicationStatus> {
  const { apiVersion, kind, metadata, status } = live;
  const ref = { apiVersion, kind, namespace: metadata.namespace, name: metadata.name };
  const reading = { client, ref, live, before: live };
  const isService = kind === SERVICE.kind && groupOf(live) === groupOf(SERVICE);
  const [found, service] = await Promise.all([
    pendingApp(resourceKind(ref, APP_KINDS).readiness as Readiness, reading).catch(asForbidden),
    isService ? lookAtService(reading, look) : undefined,
  ]);
  const all = [
    ...(metadata.deletionTimestamp
      ? [pending(`${kind} ${ref.name}`, `it is being deleted, and waits for ${listed(metadata.finalizers ?? [])}`)]
      : []),
    ...(found === FORBIDDEN ? await pendingApp({ faults: /^/ }, reading) : found),
    ...(service?.findings ?? []),
  ];
  const lines = (neverRolledOut: boolean): string[] => [
    ...new Set(
      all
        .filter((each) => each.neverRolledOut === neverRolledOut)
        .map(({ what, detail }) => `${what}: ${withoutCredentials(detail)}`),
    ),
  ];
  return {
    ...ref,
    ready: lines(true).length === 0,
    url: status?.url ?? status?.address?.url,
    revisions: service?.revisions.map((each) => ({
      ...each,
      cannotStart: each.cannotStart && withoutCredentials(each.cannotStart),
    })),
    held: service?.held,
    routes: ownRoutes(live),
    problems: lines(true),
    warnings: lines(false),
  };
}

/** Removes the login and the query of each URL. Eventing's messages quote a destination that it cannot use. */
function withoutCredentials(message: string): string {
  return message.replace(/(?<=:\/\/)[^\s/@]*@|(?<=:\/\/[^\s?"]+)\?[^\s"]*/g, "");
}
