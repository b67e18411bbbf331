// Looks at the applications once, and judges each as `up` would.
import { JOB_SINK } from "../../apps/eventing/job-sink";
import { APP_KINDS } from "../../apps/kinds";
import { resourceKind } from "../../apps/resource";
import { SERVICE } from "../../apps/serving";
import { isDerived, listApplications, type ListedApp, type Listing } from "../../apps/shared/listing";
import { pending, pendingApp, type Readiness, type ReadinessPoll } from "../../apps/shared/readiness";
import { groupsOf } from "../../core/data";
import { describeObject, groupOf, type ObjectRef } from "../../core/objects";
import { listed } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { asForbidden, ClusterError, FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { type Route, routesOf } from "../flow/routes";
import { hiddenSecret, redactorOf, withSecretsHidden } from "../flow/secrets";
import type { ClusterOptions } from "../live";
import { whichAreMissing } from "./cannot-start";
import { brokenDestinations, clusterDomainsOf, destinationsOf } from "./destinations";
import { Inventory } from "./inventory";
import { brokenJobs } from "./jobs";
import { adviceFor, type AppName, findNamed } from "./named";
import { neededBy } from "./needs";
import type { PartStatus } from "./part";
import { withPodCommand } from "./pod-commands";
import type { Revisions, RevisionStatus } from "./revisions";
import { lookAtService, type ServiceLook } from "./service";
import { whyUnattended } from "./unattended";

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

/** The objects of Knative's kinds in a namespace or a cluster, read once. */
export interface Survey extends Listing {
  /** Reads what the application uses, and judges the application. */
  statusOf(live: ListedApp): Promise<ApplicationStatus>;
}

/** `parts` is the install. Without it, nothing tells whether the applications' controllers run. */
export async function readApplications(
  cluster: ClusterClient,
  selection: Selection,
  parts?: Promise<PartStatus[] | undefined>,
): Promise<Applications> {
  const { only } = selection;
  const { objects, forbidden, statusOf } = await survey(readingOnce(cluster), selection, parts);
  if (objects.length === 0 && forbidden.length > 0) throw new ClusterError(`you may not list ${listed(forbidden, 3)}`);
  // The faults of a derived object show in its owner's status.
  const own = objects.filter((each) => !isDerived(each));
  if (only) {
    const named = findNamed(only, own, forbidden);
    if (!named) return { applications: [], forbidden, advice: adviceFor(only, own) };
    return { applications: [{ ...(await statusOf(named)), routes: routesAround(named, own) }], forbidden };
  }
  const applications = await Promise.all(own.map(statusOf));
  const keyOf = (each: ApplicationStatus): string => [each.namespace, each.kind, each.name].join(" ");
  return { applications: applications.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)), forbidden };
}

/** `client` comes from `readingOnce`. Each `statusOf` adds to `forbidden` what it may not read. */
export async function survey(
  client: ClusterClient,
  selection: Selection,
  parts?: Promise<PartStatus[] | undefined>,
): Promise<Survey> {
  const { namespace, only } = selection;
  const { objects, forbidden } = await listApplications(client, { namespace, preferred: APP_KINDS });
  const revisions = revisionsByNamespace(objects);
  const onForbidden = (resource: string): void => void (forbidden.includes(resource) || forbidden.push(resource));
  const inventory = new Inventory(client, {
    reads: only ? "object" : namespace ? "namespace" : "cluster",
    onForbidden,
  });
  const common = {
    ...selection,
    inventory,
    onForbidden,
    inFull: only !== undefined,
    clusterDomains: clusterDomainsOf(objects),
  };
  const installed = await parts;
  const statusOf = (live: ListedApp): Promise<ApplicationStatus> =>
    lookAt(client, live, { ...common, revisions: revisions.get(live.metadata.namespace) ?? new Map() }, installed);
  return { objects, forbidden, statusOf };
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

function ownRoutes(live: ListedApp): Route[] {
  const { kind, metadata, spec } = withSecretsHidden(live);
  return routesOf({ kind, namespace: metadata.namespace, name: metadata.name }, spec, hiddenSecret);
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

async function lookAt(
  client: ClusterClient,
  live: ListedApp,
  look: ServiceLook,
  parts: PartStatus[] | undefined,
): Promise<ApplicationStatus> {
  const { apiVersion, kind, metadata, status } = live;
  const ref = { apiVersion, kind, namespace: metadata.namespace, name: metadata.name };
  const reading = { client, ref, live, before: live };
  const isService = kind === SERVICE.kind && groupOf(live) === groupOf(SERVICE);
  const [found, service, beneath] = await Promise.all([
    pendingApp(resourceKind(ref, APP_KINDS).readiness as Readiness, reading).catch(asForbidden),
    isService ? lookAtService(reading, look) : undefined,
    isService ? [] : brokenBeneath(reading, live, look),
  ]);
  const unattended = parts && whyUnattended(live, parts);
  const redacted = redactorOf(live);
  const asShown = (each: Pending): Pending =>
    withPodCommand({ ...each, detail: redacted(each.detail) }, ref.namespace, look);
  const all = [
    ...(unattended ? [pending(`${kind} ${ref.name}`, unattended)] : []),
    ...(metadata.deletionTimestamp
      ? [pending(`${kind} ${ref.name}`, `it is being deleted, and waits for ${listed(metadata.finalizers ?? [])}`)]
      : []),
    ...[...beneath, ...(found === FORBIDDEN ? await pendingApp({ faults: /^/ }, reading) : found)].map(asShown),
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

/** What an application of any kind but Service has lost from under it, which its Ready condition tells late or never. */
async function brokenBeneath(reading: ReadinessPoll, live: ListedApp, look: ServiceLook): Promise<Pending[]> {
  const [missing, destinations, jobs] = await Promise.all([
    whichAreMissing(neededBy(live), look.inventory),
    brokenDestinations(destinationsOf(live, look.clusterDomains), look.inventory),
    live.kind === JOB_SINK.kind ? brokenJobs(reading, look) : [],
  ]);
  const details = [...(missing ? [missing] : []), ...destinations];
  return [...details.map((detail) => pending(`${live.kind} ${live.metadata.name}`, detail)), ...jobs];
}

/** Removes the login and the query of each URL. Eventing's messages quote a destination that it cannot use. */
function withoutCredentials(message: string): string {
  return message.replace(/(?<=:\/\/)[^\s/@]*@|(?<=:\/\/[^\s?"]+)\?[^\s"]*/g, "");
}
