// The package's only write to a cluster that is no Pulumi resource. It is here and not in `kube`, as no part of the library
// may import from `cli`, which `npm run lint` holds.
import { asSpecTraffic, noteOf, type Target } from "../../apps/serving/held";
import type { LiveService } from "../../apps/serving/types";
import { jsonObject } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { UserError } from "../../core/problems";
import { apiPath } from "../../kube/client";
import { NO_API_SERVER } from "../../kube/connection";
import { agentFor, exchange, networkReason } from "../../kube/http";
import { chooseCluster, serverUrl } from "../../kube/kubeconfig";
import { logIn } from "../../kube/login";
import { clusterProxy } from "../../kube/proxy";
import type { ClusterOptions } from "../live";

const TIMEOUT_MS = 30_000;

/** The field manager of `rollback` and `resume`. It is stored on clusters. */
const MANAGER = "knative-stack";

export interface TrafficWrite {
  traffic: Target[];
  /** Left out, the Service's note of the program's traffic stays as it is. */
  note?: Target[];
}

/** Gives the Service as it was written, or undefined if the Service has changed since `live` was read. */
export async function writeTraffic(
  { kubeconfig, context }: ClusterOptions,
  { metadata: { name, namespace, resourceVersion } }: LiveService,
  { traffic, note }: TrafficWrite,
): Promise<LiveService | undefined> {
  const access = chooseCluster({ file: kubeconfig, context });
  const url = serverUrl(access);
  url.pathname = url.pathname.replace(/\/$/, "") + apiPath("serving.knative.dev/v1", "services", namespace, name);
  url.search = `fieldManager=${MANAGER}`;
  const annotations = note && { [ANNOTATIONS.traffic]: noteOf(note) };
  const { tls, headers } = await logIn(access);

  const { statusCode, text } = await exchange(url, {
    agent: agentFor(url, String(access.cluster.fields["proxy-url"] || clusterProxy(url))),
    tls,
    headers: { ...headers, accept: "application/json", "content-type": "application/merge-patch+json" },
    method: "PATCH",
    body: JSON.stringify({ metadata: { resourceVersion, annotations }, spec: { traffic: asSpecTraffic(traffic) } }),
    timeoutMs: TIMEOUT_MS,
  }).catch((error: unknown) => {
    const cause = `it is not known whether the traffic was written: ${networkReason(error)}`;
    throw new UserError({ cause, fix: `Look before you try again: knative-stack status ${name} -n ${namespace}` });
  });
  const answer = jsonObject(text);
  if (statusCode === 200 && answer.metadata) return answer as object as LiveService;
  if (statusCode === 409) return undefined;
  const cause = `the API server answered ${statusCode} to the write of the traffic: ${answer.message ?? NO_API_SERVER}`;
  const fix =
    statusCode === 403
      ? `Use a user who may patch services.serving.knative.dev in ${namespace}, as the role edit may.`
      : "See that Serving's webhook runs, with knative-stack status, and try again.";
  throw new UserError({ cause, fix });
}
