// Tells from Istio's own objects whether its strict mTLS would keep the API server's proxy from a Service's pods. It is for a
// Service that has no pod to try the proxy on.
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import { selects } from "../../../kube/objects";
import type { KubeObject, LabelSelector, Namespace } from "../../../kube/types";
import type { Service } from "../types";

type PeerAuthentication = KubeObject<{ selector?: LabelSelector; mtls?: { mode?: string }; portLevelMtls?: object }>;

/** A PeerAuthentication in this namespace holds for the whole mesh, unless Istio was given another root namespace. */
const ROOT_NAMESPACE = "istio-system";

export async function findStrictMesh({ metadata, spec }: Service, client: ClusterClient): Promise<string | undefined> {
  const unlessForbidden = client.unlessForbidden("whether a mesh keeps a release from asking the new revision");
  const namespace = await client
    .find<Namespace>({ apiVersion: "v1", kind: "Namespace", name: String(metadata.namespace) })
    .catch(unlessForbidden);
  const ofNamespace = (namespace !== FORBIDDEN && namespace?.metadata.labels) || {};
  const { labels, annotations } = spec.template?.metadata ?? {};
  const ofPod = { ...labels, "serving.knative.dev/service": metadata.name };
  const inject = { ...annotations, ...labels }["sidecar.istio.io/inject"];
  const hasSidecar =
    ofNamespace["istio-injection"] === "enabled" ||
    "istio.io/rev" in ofNamespace ||
    labels?.["sidecar.istio.io/inject"] === "true";
  const isInMesh = (hasSidecar && inject !== "false") || ofNamespace["istio.io/dataplane-mode"] === "ambient";
  if (!isInMesh) return undefined;

  const listIn = (name: string | undefined): Promise<PeerAuthentication[] | typeof FORBIDDEN> =>
    client
      .list<PeerAuthentication>(apiPath("security.istio.io/v1", "peerauthentications", name))
      .catch(unlessForbidden);
  const [own, root] = await Promise.all([listIn(metadata.namespace), listIn(ROOT_NAMESPACE)]);
  if (own === FORBIDDEN) return undefined;
  const ofWorkload = own.filter((each) => each.spec?.selector && selects(each.spec.selector, ofPod));
  const wider = [...own, ...(root === FORBIDDEN ? [] : root)].filter((each) => !each.spec?.selector);
  // The narrowest that sets a mode counts. One with exceptions for ports may well leave ours open.
  const deciding = [...ofWorkload, ...wider].find(
    (each) => each.spec?.portLevelMtls || (each.spec?.mtls?.mode ?? "UNSET") !== "UNSET",
  );
  if (deciding?.spec?.mtls?.mode !== "STRICT" || deciding.spec.portLevelMtls) return undefined;
  return `the PeerAuthentication ${deciding.metadata.namespace}/${deciding.metadata.name} lets in only mutual TLS, which the API server's proxy does not speak`;
}
