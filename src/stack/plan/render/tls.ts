// `serving.tls`, as the keys that this version of Serving and its ingress read.
import { merge } from "../../../core/merge";
import type { Labels } from "../../../core/objects";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { chosenIngress, ingressNamed } from "../../addons";
import { toYaml } from "../../args/values";
import type { Spec } from "../../model/spec";
import type { Target } from "../../model/target";

export function tlsSpec(target: Target): Spec {
  const { external = {}, clusterLocal, systemInternal } = target.own.tls ?? {};
  const { issuer, secret, redirectHttp, wildcardNamespaceSelector: wildcard } = external;
  const issuerRef = (name?: string): string | undefined => name && toYaml({ kind: "ClusterIssuer", name });
  const ingress = ingressNamed(chosenIngress(target.own));
  const redirects = redirectHttp && !(secret !== undefined && ingress?.redirectsItself);
  const network = {
    "external-domain-tls": issuer && "Enabled",
    "cluster-local-domain-tls": clusterLocal && "Enabled",
    "system-internal-tls": systemInternal && "Enabled",
    "default-external-scheme": secret && "https",
    "http-protocol": redirects ? (isUnknown(redirectHttp) ? UNKNOWN : "Redirected") : undefined,
    "namespace-wildcard-cert-selector": wildcard && toYaml(wildcard),
  };
  const certmanager = {
    issuerRef: issuerRef(issuer),
    clusterLocalIssuerRef: issuerRef(clusterLocal?.issuer),
    systemInternalIssuerRef: issuerRef(systemInternal?.issuer),
  };
  const [name, namespace = target.namespace] = secret?.split("/").reverse() ?? [];
  return merge<Spec>(
    { config: { network: network as Labels, certmanager: certmanager as Labels } },
    name === undefined ? {} : ingress?.renderCertificate?.(target, { namespace, name }),
  );
}
