// Looks at the applications once, and judges each as `up` would.
import { APP_KINDS } from "../../apps/kinds";
import { resourceKind } from "../../apps/resource";
import { SERVICE } from "../../apps/serving";
import { pendingRevisions } from "../../apps/serving/readiness";
import type { LiveService, Revision } from "../../apps/serving/types";
import { pending, pendingApp, type Readiness, readyOf } from "../../apps/shared/readiness";
import { groupOf, type ObjectRef } from "../../core/objects";
import { listed } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { asForbidden, ClusterError, FORBIDDEN } from "../../kube/errors";
import { isApplication, listApplications, type ListedApp } from "../../apps/shared/listing";
import { type Route, routesOf } from "../flow/routes";

export interface RevisionStatus {
  name: string;
  percent: number;
  /** Each tag, with its URL. */
  tags: Record<string, string | undefined>;
  image?: string;
  /** The pods that are ready, and those that the autoscaler wants. */
  pods: { ready: number; wanted: number };
  ready: boolean;
}

export interface ApplicationStatus extends ObjectRef {
  ready: boolean;
  url?: string;
  /** For a Service: the revisions that are routed to, and the newest revision. */
  revisions?: RevisionStatus[];
  routes: Route[];
  /** Why it is not ready. */
  problems: string[];
  /** The faults that leave it ready, such as a canary that has failed and gets no requests. */
  warnings: string[];
}

export interface Applications {
  applications: ApplicationStatus[];
  /** The resources that may not be listed. */
  forbidden: string[];
}

/** Reads the applications of one namespace, or without `namespace` those of all namespaces. */
export async function readApplications(cluster: ClusterClient, namespace: string | undefined): Promise<Applications> {
  const client = readingOnce(cluster);
  const { objects, forbidden } = await listApplications(client, { namespace, preferred: APP_KINDS });
  if (objects.length === 0 && forbidden.length > 0) throw new ClusterError(`you may not list ${listed(forbidden, 3)}`);
  const revisions = new Map<string, Revision>(
    objects
      .filter(({ kind }) => kind === "Revision")
      .map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each]),
  );
  // An object that another Knative object owns, such as a Revision, is not listed. Its faults show in its owner's status.
  const own = objects.filter(({ metadata }) => !metadata.ownerReferences?.some(isApplication));
  const applications = await Promise.all(
    own.map((each) => lookAt(client, each, (name) => revisions.get(`${each.metadata.namespace}/${name}`))),
  );
  const keyOf = (each: ApplicationStatus): string => [each.namespace, each.kind, each.name].join(" ");
  return { applications: applications.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)), forbidden };
}

/**
 * The same client, except that it asks for each path only once. Every Broker looks through the Triggers of its namespace,
 * and every source through the Deployments, so without this the time would grow with the square of the applications.
 */
function readingOnce(client: ClusterClient): ClusterClient {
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
  revisionOf: (name: string) => Revision | undefined,
): Promise<ApplicationStatus> {
  const { apiVersion, kind, metadata, spec, status } = live;
  const ref = { apiVersion, kind, namespace: metadata.namespace, name: metadata.name };
  const reading = { client, ref, live, before: live };
  const revisions =
    kind === SERVICE.kind && groupOf(live) === groupOf(SERVICE) ? revisionsOf(live, revisionOf) : undefined;
  // Serving goes on calling a Service ready whose pods can no longer start.
  const unwell = revisions?.filter(
    ({ percent, ready, pods }) => percent > 0 && (!ready || (pods.wanted > 0 && pods.ready === 0)),
  );
  const found = await Promise.all([
    pendingApp(resourceKind(ref, APP_KINDS).readiness as Readiness, reading),
    pendingRevisions(reading, unwell?.map(({ name }) => name) ?? []),
  ]).catch(asForbidden);
  const all = [
    ...(metadata.deletionTimestamp
      ? [pending(`${kind} ${ref.name}`, `it is being deleted, and waits for ${listed(metadata.finalizers ?? [])}`)]
      : []),
    ...(found === FORBIDDEN ? await pendingApp({ faults: /^/ }, reading) : found.flat()),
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
    revisions,
    routes: routesOf({ kind, namespace: ref.namespace, name: ref.name }, spec),
    problems: lines(true),
    warnings: lines(false),
  };
}

function revisionsOf(
  { status = {} }: LiveService,
  revisionOf: (name: string) => Revision | undefined,
): RevisionStatus[] {
  const { traffic = [], latestCreatedRevisionName: newest = [] } = status;
  const names = new Set([newest, ...traffic.map(({ revisionName }) => revisionName)].flat());
  return [...names].map((name) => {
    const revision = revisionOf(name);
    const targets = traffic.filter(({ revisionName }) => revisionName === name);
    const { actualReplicas = 0, desiredReplicas = 0 } = revision?.status ?? {};
    return {
      name,
      percent: targets.reduce((sum, { percent = 0 }) => sum + percent, 0),
      tags: Object.fromEntries(targets.flatMap(({ tag, url }) => (tag ? [[tag, url]] : []))),
      image: revision?.spec?.containers?.[0]?.image,
      pods: { ready: Math.max(0, actualReplicas), wanted: Math.max(0, desiredReplicas) },
      ready: revision ? readyOf(revision)?.status === "True" : targets.length > 0,
    };
  });
}

/** Removes the login and the query of each URL. Eventing's messages quote a destination that it cannot use. */
function withoutCredentials(message: string): string {
  return message.replace(/(?<=:\/\/)[^\s/@]*@|(?<=:\/\/[^\s?"]+)\?[^\s"]*/g, "");
}
