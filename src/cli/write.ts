// The package's only way to write to a cluster other than a Pulumi resource. It is here and not in `kube`, as no part of the
// library may import from `cli`, which `npm run lint` holds.
import { agentFor, exchange, type HttpRequest } from "../kube/http";
import { chooseCluster, serverUrl } from "../kube/kubeconfig";
import { logIn } from "../kube/login";
import { clusterProxy } from "../kube/proxy";
import type { ClusterOptions } from "./live";

interface Write extends Pick<HttpRequest, "headers" | "body" | "timeoutMs"> {
  method: "POST" | "PATCH";
  /** With its query. */
  path: string;
}

/** Logs in, and gives a function that sends a request once. If that function throws, the request may have arrived. */
export async function openWriter({
  kubeconfig,
  context,
}: ClusterOptions): Promise<(write: Write) => ReturnType<typeof exchange>> {
  const access = chooseCluster({ file: kubeconfig, context });
  const server = serverUrl(access);
  const { tls, headers: credentials } = await logIn(access);
  const agent = agentFor(server, String(access.cluster.fields["proxy-url"] || clusterProxy(server)));
  return ({ path, headers, ...request }) =>
    exchange(new URL(server.origin + server.pathname.replace(/\/$/, "") + path), {
      ...request,
      agent,
      tls,
      headers: { ...headers, ...credentials },
    });
}
