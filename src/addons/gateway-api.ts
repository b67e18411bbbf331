import { serviceRef } from "../model/objects";
import { configList } from "../model/spec";
import type { IngressAddon } from "./addon";
import { STOCK_GATEWAY_SERVICE } from "./istio";

export const gatewayApi: IngressAddon = {
  title: "Gateway API",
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
