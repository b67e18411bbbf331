// `serving.tls`, as the keys that this version of Serving and its ingress read.
import { isUnknown, UNKNOWN } from "../../args/unknown";
import { toYaml } from "../../args/values";
import type { Labels } from "../../catalog/types";
import { type Data, merge } from "../data";
import type { Spec } from "../spec";
import type { Target } from "../target";
import { chosenIngress, EXTERNAL_GATEWAY } from "./ingress";

export function tlsSpec(target: Target): Spec {
  const { external = {}, clusterLocal, systemInternal } = target.own.tls ?? {};
  const { issuer, secret, redirectHttp, wildcardNamespaceSelector: wildcard } = external;
  const issuerRef = (name?: string): string | undefined => name && toYaml({ kind: "ClusterIssuer", name });
  // With Istio and one certificate, the Gateway itself redirects.
  const gatewayRedirects = secret !== undefined && chosenIngress(target.own) === "istio";
  const network = {
    "external-domain-tls": issuer && "Enabled",
    "cluster-local-domain-tls": clusterLocal && "Enabled",
    "system-internal-tls": systemInternal && "Enabled",
    "default-external-scheme": secret && "https",
    "http-protocol": redirectHttp && !gatewayRedirects ? (isUnknown(redirectHttp) ? UNKNOWN : "Redirected") : undefined,
    "namespace-wildcard-cert-selector": wildcard && toYaml(wildcard),
  };
  const certmanager = {
    issuerRef: issuerRef(issuer),
    clusterLocalIssuerRef: issuerRef(clusterLocal?.issuer),
    systemInternalIssuerRef: issuerRef(systemInternal?.issuer),
  };
  return merge<Spec>(
    { config: { network: network as Labels, certmanager: certmanager as Labels } },
    secret === undefined ? {} : certificateSpec(target, secret, redirectHttp),
  );
}

function certificateSpec({ own, namespace: home, facts }: Target, secret: string, redirectHttp?: boolean): Spec {
  const [name = secret, namespace = home] = secret.split("/").reverse();
  switch (chosenIngress(own)) {
    case "kourier": {
      if (facts.plugins.kourier?.configMaps["config-kourier"]?.includes("certs-secret-name")) {
        return { config: { kourier: { "certs-secret-name": name, "certs-secret-namespace": namespace } } };
      }
      const envVars = [
        { name: "CERTS_SECRET_NAME", value: name },
        { name: "CERTS_SECRET_NAMESPACE", value: namespace },
      ];
      return { workloads: [{ name: "net-kourier-controller", env: [{ container: "controller", envVars }] }] };
    }
    case "contour":
      return { config: { contour: { "default-tls-secret": `${namespace}/${name}` } } };
    case "istio": {
      const server = (protocol: string, number: number, tls?: Data): Data => ({
        hosts: ["*"],
        port: { name: protocol.toLowerCase(), number, protocol },
        tls,
      });
      // The Operator wants a mode wherever `tls` is present; Istio ignores it on a plain HTTP port.
      const servers = [
        server("HTTP", 80, redirectHttp ? { mode: "PASSTHROUGH", httpsRedirect: redirectHttp } : undefined),
        server("HTTPS", 443, { mode: "SIMPLE", credentialName: name }),
      ];
      return { ingress: { istio: { [EXTERNAL_GATEWAY]: { servers } } } };
    }
    default:
      return {};
  }
}
