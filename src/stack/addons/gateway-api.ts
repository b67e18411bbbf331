import { isNamespacedName } from "../../catalog/config/kubernetes";
import { key, refused, type Section, UNSET } from "../../catalog/config/section";
import { fields, listOf, yaml } from "../../catalog/config/yaml";
import { tidy } from "../../core/data";
import { serviceRef } from "../../core/objects";
import { problem } from "../../core/problems";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { toYaml } from "../args/values";
import { moverFor } from "../model/moves";
import { type Config, configList } from "../model/spec";
import type { GatewayInUse, IngressAddon } from "./addon";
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

/** The two Gateways: the arg, the key in `config-gateway`, and what net-gateway-api uses without that key. */
const GATEWAYS = [
  { arg: "externalGateway", key: "external-gateways", stock: "istio-system/knative-gateway" },
  { arg: "localGateway", key: "local-gateways", stock: "istio-system/knative-local-gateway" },
] as const;

const GATEWAY = { apiVersion: "gateway.networking.k8s.io/v1", kind: "Gateway" };
const REQUIRED = ["name", "namespace", "className"] as const;

export const gatewayApi: IngressAddon = {
  title: "Gateway API",
  arg: "gatewayApi",
  config: { gateway: section },
  internalTls: [],
  ignoresRedirect: true,
  omittedWhenOff: true,
  prerequisites: () => [{ what: "Gateway API", groups: ["gateway.networking.k8s.io"] }],

  render({ own }) {
    const keys = GATEWAYS.flatMap(({ arg, key }) => {
      const { name, namespace, className, service } = own.gatewayApi?.[arg] ?? {};
      if (!name || !namespace || !className) return [];
      const qualified = service && (service.includes("/") ? service : `${namespace}/${service}`);
      return [[key, toYaml([{ class: className, gateway: `${namespace}/${name}`, service: qualified }])]];
    });
    return { config: { gateway: Object.fromEntries(keys) } };
  },

  fromSpec({ config }, target) {
    return GATEWAYS.flatMap(({ arg, key }) => {
      const [entry] = configList(config?.gateway?.[key]);
      const [namespace, name] = String(entry?.gateway).split("/");
      const args = entry && tidy({ name, namespace, className: entry.class, service: entry.service });
      return moverFor(target)([["config", "gateway", key]], ["gatewayApi", arg], args);
    });
  },

  *check({ own }) {
    for (const { arg } of GATEWAYS) {
      const given = own.gatewayApi?.[arg];
      for (const field of REQUIRED.filter((each) => given && given[each] === undefined)) {
        const cause = "Knative needs the name, the namespace and the class of a Gateway";
        yield problem("invalid-value", { path: `serving.gatewayApi.${arg}.${field}`, cause, fix: "Add it." });
      }
    }
  },

  gateways: gatewaysIn,

  address(config) {
    const [entry] = configList(config.gateway?.["external-gateways"]);
    if (!entry) return serviceRef(...STOCK_GATEWAY_SERVICE);
    const found = serviceRef(...String(entry.service ?? entry.gateway).split("/"));
    return found && !entry.service ? { ...found, ...GATEWAY } : found;
  },
};

function gatewaysIn(config: Config): GatewayInUse[] {
  if (hasUnknown(config.gateway) || isUnknown(config)) return [];
  return GATEWAYS.map(({ arg, key, stock }) => {
    const [entry] = configList(config.gateway?.[key]);
    const [namespace, name = ""] = String(entry?.gateway ?? stock).split("/");
    const needsAddress = entry !== undefined && !entry.service;
    return { ...GATEWAY, namespace, name, arg: `serving.gatewayApi.${arg}`, needsAddress };
  });
}
