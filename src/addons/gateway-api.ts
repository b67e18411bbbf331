import { isNamespacedName } from "../config/kubernetes";
import { key, refused, type Section, UNSET } from "../config/section";
import { fields, listOf, yaml } from "../config/yaml";
import { serviceRef } from "../model/objects";
import { configList } from "../model/spec";
import type { IngressAddon } from "./addon";
import { STOCK_GATEWAY_SERVICE } from "./istio";

const gateways = yaml<({ class?: string; gateway?: string; service?: string } | undefined)[] | undefined>(
  "a list of one object with a class, a gateway and optionally a service",
  listOf(
    fields({
      class: "text",
      gateway: "text",
      service: "text",
      "supported-features": listOf("text"),
      "proxy-protocol-enabled": "boolean",
    }),
  ),
  (list = []) => {
    const [{ class: className = "", gateway = "", service = gateway } = {}] = list;
    if (list.length !== 1) return list.length > 1 ? refused("it supports only one gateway") : undefined;
    if (![gateway, service].every(isNamespacedName))
      return refused('gateway and service must each be "namespace/name"');
    return className.trim() ? undefined : refused("the gateway needs its class");
  },
);

const section: Section = {
  about: "The Gateways that routes attach to.",
  keys: {
    "external-gateways": key(
      gateways,
      UNSET,
      "The Gateway for traffic from outside. Left out, it is istio-system/knative-gateway.",
    ),
    "local-gateways": key(
      gateways,
      UNSET,
      "The Gateway for traffic inside the cluster. Left out, it is istio-system/knative-local-gateway.",
    ),
  },
};

export const gatewayApi: IngressAddon = {
  title: "Gateway API",
  config: { gateway: section },
  internalTls: [],
  omittedWhenOff: true,
  needs: () => [{ what: "Gateway API", groups: ["gateway.networking.k8s.io"] }],

  address(config) {
    const [entry] = configList(config.gateway?.["external-gateways"]);
    if (!entry) return serviceRef(...STOCK_GATEWAY_SERVICE);
    const found = serviceRef(...String(entry.service ?? entry.gateway).split("/"));
    return found && !entry.service ? { ...found, apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway" } : found;
  },
};
