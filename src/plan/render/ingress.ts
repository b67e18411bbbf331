// The ingress: its class, and the settings of Kourier and Istio.
import type { ServingSettings } from "../../args/shape";
import { merge } from "../data";
import { ingressClassOf, type Spec } from "../spec";
import type { Target } from "../target";

export const ISTIO_NAMESPACE = "istio-system";
export const ISTIO_SERVICE = "istio-ingressgateway";
export const EXTERNAL_GATEWAY = "knative-ingress-gateway";
export const LOCAL_GATEWAY = "knative-local-gateway";

export function chosenIngress({ ingress = "kourier" }: ServingSettings): string {
  return ingress;
}

export function ingressSpec({ own, plugins, namespace }: Target): Spec {
  const ingress = chosenIngress(own);
  const ingressClass = own.ingressClass ?? (ingress === "external" ? undefined : ingressClassOf(ingress));
  return merge<Spec>(
    ingressClass === undefined ? {} : { config: { network: { "ingress-class": ingressClass } } },
    plugins.includes("kourier") ? kourierSpec(own) : {},
    plugins.includes("istio") ? istioSpec(own, namespace) : {},
  );
}

function kourierSpec({ kourier = {} }: ServingSettings): Spec {
  return {
    ingress: {
      kourier: {
        "service-type": kourier.serviceType,
        "service-load-balancer-ip": kourier.loadBalancerIp,
        "http-port": kourier.httpNodePort,
        "https-port": kourier.httpsNodePort,
      },
    },
  };
}

function istioSpec({ istio = {} }: ServingSettings, servingNamespace: string): Spec {
  const { namespace, externalGateway: external = {}, localGateway: local = {} } = istio;
  const localSelector = local.selector ?? external.selector;
  const gateways: Spec = {
    ingress: {
      istio: {
        [EXTERNAL_GATEWAY]: { selector: external.selector, servers: external.servers },
        [LOCAL_GATEWAY]: { selector: localSelector, servers: local.servers },
      },
    },
    services: localSelector && [{ name: LOCAL_GATEWAY, selector: localSelector }],
  };
  const places = [
    namespace,
    ...[external, local].flatMap((gateway) => [gateway.name, gateway.namespace, gateway.service]),
  ];
  if (places.every((value) => value === undefined)) return gateways;

  // The keyed form, and not the `local-gateways` list: only from it does every Operator put the local
  // gateway's Service into Istio's namespace while the Gateway stays in Serving's.
  const entry = (prefix: string, gateway: typeof external, name: string, service: string): Record<string, string> => {
    const host = gateway.service ?? service;
    const key = `${prefix}.${gateway.namespace ?? servingNamespace}.${gateway.name ?? name}`;
    return { [key]: host.includes(".") ? host : `${host}.${namespace ?? ISTIO_NAMESPACE}.svc.cluster.local` };
  };
  const config = {
    ...entry("gateway", external, EXTERNAL_GATEWAY, ISTIO_SERVICE),
    ...entry("local-gateway", local, LOCAL_GATEWAY, LOCAL_GATEWAY),
  };
  return { ...gateways, config: { istio: config } };
}
