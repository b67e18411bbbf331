// Reads a Service's revisions, and tells whether one of them may get requests.
import type { LiveService, Revision, ServicePoll } from "../../apps/serving/types";
import { readyOf } from "../../apps/shared/readiness";
import { UserError } from "../../core/problems";
import { apiPath, type ClusterClient } from "../../kube/client";
import { type ClusterOptions, commandLine } from "../live";
import { tell } from "../output";
import { whyCannotStart } from "../status/cannot-start";
import { Inventory } from "../status/inventory";
import type { History } from "./choice";

const API_VERSION = "serving.knative.dev/v1";

export async function readHistory(
  client: ClusterClient,
  { name, namespace }: { name: string; namespace: string },
  options: ClusterOptions,
): Promise<History> {
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/service=${name}`)}`;
  const live = await client.get<LiveService>(apiPath(API_VERSION, "services", namespace, name));
  if (!live) {
    const list = commandLine(["knative-stack", "status", "-A"], options);
    const fix = `Correct the name, or give its namespace with -n. To list the Services: ${list}`;
    throw new UserError({ cause: `there is no Knative Service ${name} in ${namespace}`, fix });
  }
  return { live, revisions: await client.list<Revision>(apiPath(API_VERSION, "revisions", namespace) + selector) };
}

/** Stricter than `status`: a revision that is still starting is unfit too. */
export async function whyUnfit(
  client: ClusterClient,
  history: History,
  name: string,
  options: ClusterOptions,
): Promise<string | undefined> {
  const revision = history.revisions.find(({ metadata }) => metadata.name === name);
  if (!revision || revision.metadata.deletionTimestamp) return "it is gone";
  const onForbidden = (resource: string): void =>
    tell(`Not checked, as this user may not read ${resource}: whether those that ${name} needs exist.`);
  const inventory = new Inventory(client, { reads: "object", onForbidden });
  const ready = readyOf(revision);
  // The condition's message may hold a container's output, and so a secret.
  const ifNotReady = ready?.status === "True" ? undefined : `it is not ready (${ready?.reason ?? "no status yet"})`;
  return (await whyCannotStart(readingOf(client, history), revision, { ...options, inventory })) ?? ifNotReady;
}

export function readingOf(client: ClusterClient, { live }: History): ServicePoll {
  const { name, namespace } = live.metadata;
  return { client, live, ref: { apiVersion: API_VERSION, kind: "Service", name, namespace } };
}
