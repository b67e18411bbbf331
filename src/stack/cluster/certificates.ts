// cert-manager, its issuers, and the certificates that an install's own pods wait for.
import type { Part } from "../../catalog/types";
import { apiPath, type ClusterClient } from "../../kube/client";
import { isOwnedBy, liveObject } from "../../kube/objects";
import type { Condition, Deployment, KubeObject } from "../../kube/types";
import { CERT_MANAGER_API } from "../model/certificates";
import type { LiveCertificate, LiveIssuer, LiveResource } from "../model/facts";

type Certificate = KubeObject<unknown, { notAfter?: string; conditions?: Condition[] }>;
type CertificateRequest = KubeObject<{ issuerRef: { name: string } }, { certificate?: string; ca?: string }>;

/** Serving asks for a certificate through a Certificate kind of its own, which its controller passes on to cert-manager. */
const CERTIFICATE_APIS: Record<Part, string> = {
  serving: "networking.internal.knative.dev/v1alpha1",
  eventing: CERT_MANAGER_API,
};

/** What cert-manager's chart and its plain manifests both label the controller with. */
const CONTROLLER_LABELS = "app.kubernetes.io/name=cert-manager,app.kubernetes.io/component=controller";

/** The ClusterIssuers with these names. One that does not exist is left out. */
export async function readIssuers(client: ClusterClient, names: string[]): Promise<LiveIssuer[]> {
  const reads = names.map(async (name) => {
    const issuer = await client.get<KubeObject<object>>(apiPath(CERT_MANAGER_API, "clusterissuers", undefined, name));
    if (!issuer) return [];
    const live = liveObject({ apiVersion: CERT_MANAGER_API, kind: "ClusterIssuer" }, issuer);
    return [{ ...live, type: Object.keys(issuer.spec ?? {}).join() }];
  });
  return (await Promise.all(reads)).flat();
}

/** The namespace in which cert-manager looks for the Secrets of ClusterIssuers. */
export async function readCertManagerNamespace(client: ClusterClient): Promise<string | undefined> {
  const query = `?labelSelector=${encodeURIComponent(CONTROLLER_LABELS)}`;
  const [controller] = await client.list<Deployment>(apiPath("apps/v1", "deployments") + query);
  if (!controller) return undefined;
  const containers = controller.spec?.template?.spec?.containers ?? [];
  const args = containers.flatMap((container) => container.args ?? []).join(" ");
  // Of two such flags the last counts, and without one cert-manager uses kube-system.
  const [, namespace = "kube-system"] = [...args.matchAll(/--cluster-resource-namespace[= ](\S+)/g)].at(-1) ?? [];
  return namespace === "$(POD_NAMESPACE)" ? controller.metadata.namespace : namespace;
}

/** The certificates that the Operator asked for on behalf of a custom resource. */
export async function readOwnedCertificates(client: ClusterClient, resource: LiveResource): Promise<LiveCertificate[]> {
  const path = apiPath(CERTIFICATE_APIS[resource.part], "certificates", resource.namespace);
  return (await client.list<Certificate>(path)).filter(isOwnedBy(resource)).map(({ metadata, status = {} }) => {
    const ready = status.conditions?.find(({ type }) => type === "Ready");
    const everIssued = status.notAfter !== undefined;
    return { name: metadata.name, ready: ready?.status === "True", everIssued, message: ready?.message };
  });
}

/** The CAs that have signed a Certificate, as PEM. Undefined until `issuer` has signed it. */
export async function readIssuedCas(
  client: ClusterClient,
  { namespace, name }: { namespace: string; name: string },
  issuer: string,
): Promise<string[] | undefined> {
  const path = apiPath(CERT_MANAGER_API, "certificaterequests", namespace);
  const issued = (await client.list<CertificateRequest>(path)).filter(
    ({ metadata, status }) =>
      metadata.annotations?.["cert-manager.io/certificate-name"] === name && status?.certificate,
  );
  const own = issued.filter(({ spec }) => spec?.issuerRef.name === issuer);
  if (own.length === 0) return undefined;
  if (!own.some(({ status }) => status?.ca)) return [];
  return [...new Set(issued.flatMap(({ status }) => (status?.ca ? atob(status.ca) : [])))].sort();
}
