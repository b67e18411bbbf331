import { isUnknown } from "../args/unknown";
import { isData } from "./data";
import type { ObjectRef } from "./live/facts";
import { ISTIO_NAMESPACE, ISTIO_SERVICE } from "./render/ingress";
import {
  canonicalConfig,
  configList,
  configYaml,
  effectiveIngressClass,
  enabledPlugins,
  ingressClassOf,
  type Spec,
} from "./spec";

/** The object whose status holds the public address of a Serving install. Undefined for an external ingress. */
export function addressSource(spec: Spec, servingNamespace: string): ObjectRef | undefined {
  const config = canonicalConfig(spec.config);
  const enabled = enabledPlugins("serving", spec);
  const service = (namespace?: string, name?: string): ObjectRef | undefined =>
    namespace && name && !isUnknown(namespace + name)
      ? { apiVersion: "v1", kind: "Service", namespace, name }
      : undefined;
  switch (enabled.find((name) => ingressClassOf(name) === effectiveIngressClass(spec)) ?? enabled[0]) {
    case "kourier":
      return service(servingNamespace, "kourier");
    case "istio": {
      const keyed = Object.entries(config.istio ?? {}).find(([key]) => key.startsWith("gateway."))?.[1];
      const host =
        configList(config.istio?.["external-gateways"])[0]?.service ?? keyed ?? `${ISTIO_SERVICE}.${ISTIO_NAMESPACE}`;
      const [name, namespace] = String(host).split(".");
      return service(namespace, name);
    }
    case "contour": {
      const visibility = configYaml(config.contour?.visibility);
      const external = isData(visibility) && isData(visibility.ExternalIP) ? visibility.ExternalIP.service : undefined;
      return service(...String(external ?? "contour-external/envoy").split("/"));
    }
    case "gateway-api": {
      const [entry = { service: `${ISTIO_NAMESPACE}/${ISTIO_SERVICE}` }] = configList(
        config.gateway?.["external-gateways"],
      );
      const found = service(...String(entry.service ?? entry.gateway).split("/"));
      return found && !entry.service
        ? { ...found, apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway" }
        : found;
    }
    default:
      return undefined;
  }
}

/** Whether Knative Services get public names, for which a DNS record needs the address. */
export function hasDomain(spec: Spec): boolean {
  return Object.keys(canonicalConfig(spec.config).domain ?? {}).some((name) => !name.endsWith("cluster.local"));
}
