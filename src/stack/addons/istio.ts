import { minorNumber } from "../../catalog/releases";
import { fieldAt } from "../../core/conform";
import { at, mapValues, pick } from "../../core/data";
import { merge } from "../../core/merge";
import { serviceRef } from "../../core/objects";
import { problem } from "../../core/problems";
import { quote } from "../../core/text";
import { hasUnknown, isUnknown, type Unknown } from "../../core/unknown";
import { conform } from "../model/conform";
import { type Move, moverFor, together } from "../model/moves";
import { type Config, configList, type Spec } from "../model/spec";
import { type Target, whereSet } from "../model/target";
import type { IngressAddon } from "./addon";
import { GATEWAY_KEY, ISTIO_SECTIONS } from "./istio-config";

const USUAL_NAMESPACE = "istio-system";

/** The two Gateways: the arg, the start of the key in `config-istio`, and the shipped Gateway and Service. */
const EXTERNAL = {
  arg: "externalGateway",
  prefix: "gateway.",
  name: "knative-ingress-gateway",
  service: "istio-ingressgateway",
} as const;
const LOCAL = {
  arg: "localGateway",
  prefix: "local-gateway.",
  name: "knative-local-gateway",
  service: "knative-local-gateway",
} as const;
const GATEWAYS = [EXTERNAL, LOCAL];

/** An entry of a Gateway's `servers`, with the fields that we set. */
interface Server {
  hosts: string[];
  port: { name: string; number: number; protocol: string };
  tls?: { mode: "SIMPLE" | "PASSTHROUGH"; httpsRedirect?: boolean | Unknown; credentialName?: string };
}

/** Older Operators place the local gateway's Service by the `local-gateway.` key alone. */
const FIRST_TO_READ_LIST = 21;

/** The Service of a stock Istio's public gateway. */
export const STOCK_GATEWAY_SERVICE = [USUAL_NAMESPACE, EXTERNAL.service];

export const istio: IngressAddon = {
  title: "Istio",
  internalTls: ["clusterLocal"],
  redirectsItself: true,
  removedByConfig: true,
  removalRights: { apiGroups: ["networking.istio.io"], resources: ["gateways"] },
  config: ISTIO_SECTIONS,

  render({ own: { istio: args = {} }, namespace: servingNamespace }) {
    const { namespace, externalGateway: external = {}, localGateway: local = {} } = args;
    const localSelector = local.selector ?? external.selector;
    const fields = {
      [EXTERNAL.name]: { selector: external.selector, servers: external.servers },
      [LOCAL.name]: { selector: localSelector, servers: local.servers },
    };
    const spec = {
      ingress: { istio: fields },
      services: localSelector && [{ name: LOCAL.name, selector: localSelector }],
    };
    const places = [external, local].flatMap((gateway) => [gateway.name, gateway.namespace, gateway.service]);
    if ([namespace, ...places].every((value) => value === undefined)) return spec;

    // These keys are used in place of the `local-gateways` list, because only from them does every Operator put the
    // local gateway's Service into Istio's namespace while the Gateway stays in Serving's.
    const keys = GATEWAYS.map(({ arg, prefix, name, service }): [string, string] => {
      const host = args[arg]?.service ?? service;
      const key = `${prefix}${args[arg]?.namespace ?? servingNamespace}.${args[arg]?.name ?? name}`;
      return [key, host.includes(".") ? host : `${host}.${namespace ?? USUAL_NAMESPACE}.svc.cluster.local`];
    });
    return { ...spec, config: { istio: Object.fromEntries(keys) } };
  },

  fromSpec(spec, target) {
    const move = moverFor(target);
    const istioNamespace = keyedGateway(spec.config, EXTERNAL)?.[1].split(".")[1];
    const places = GATEWAYS.flatMap((gateway) => {
      const [key, host = ""] = keyedGateway(spec.config, gateway) ?? [];
      if (key === undefined) return [];
      const [, namespace, name] = key.split(".");
      const unless = (standard: string, field: string, value?: string): Move[] =>
        move([], ["istio", gateway.arg, field], value === standard ? undefined : value);
      return [
        ...move([["config", "istio", key]], ["istio", "namespace"], istioNamespace),
        ...unless(gateway.name, "name", name),
        ...unless(target.namespace, "namespace", namespace),
        ...unless(gateway.service, "service", host.replace(`.${istioNamespace}.svc.cluster.local`, "")),
      ];
    });
    const ofField = (field: string, ...also: string[][]): Move[] =>
      GATEWAYS.flatMap(({ arg, name }) => {
        const value = at(spec.ingress?.istio, name, field);
        return move([["ingress", "istio", name, field], ...also], ["istio", arg, field], value);
      });
    // The typed selectors also set that of the local gateway's Service.
    const selectors = ofField("selector", ["services", LOCAL.name, "selector"]);
    return [...together(places), ...together(selectors), ...ofField("servers")];
  },

  fromAlpha({ [EXTERNAL.name]: external, "cluster-local-gateway": local, ...spec }) {
    if (!external && !local) return spec;
    const fields = { enabled: !spec.ingress, [EXTERNAL.name]: external, [LOCAL.name]: local };
    return { ...spec, ingress: merge({ istio: fields }, spec.ingress ?? undefined) };
  },

  renderCertificate({ own }, { name }) {
    const httpsRedirect = own.tls?.external?.redirectHttp;
    const server = (protocol: string, number: number, tls?: Server["tls"]): Server => {
      return { hosts: ["*"], port: { name: protocol.toLowerCase(), number, protocol }, tls };
    };
    // The Operator wants a mode wherever `tls` is present. Istio ignores it on a plain HTTP port.
    const http = server("HTTP", 80, httpsRedirect ? { mode: "PASSTHROUGH", httpsRedirect } : undefined);
    const https = server("HTTPS", 443, { mode: "SIMPLE", credentialName: name });
    return { ingress: { istio: { [EXTERNAL.name]: { servers: [http, https] } } } };
  },

  conform(own, fields, problems) {
    const type = fieldAt(fields, "ingress", "istio", EXTERNAL.name, "servers");
    const gateways = mapValues(pick(own.istio ?? {}, [EXTERNAL.arg, LOCAL.arg]), (gateway, arg) => {
      return { ...gateway, servers: conform(gateway?.servers, type, `serving.istio.${arg}.servers`, problems) };
    });
    return { ...own, istio: own.istio && { ...own.istio, ...gateways } };
  },

  *check(target, spec) {
    const keys = Object.keys(spec.config?.istio ?? {});
    if (keys.some((key) => key.endsWith("-gateways")) && keys.some((key) => GATEWAY_KEY.test(key))) {
      const cause =
        "Istio's gateways are given both as lists and by serving.istio or gateway.* keys, which net-istio refuses";
      const path = whereSet(target, "config", "istio");
      yield problem("invalid-value", { path, cause, fix: "Keep one of the two forms." });
    }
    const listedIn = listedNamespace(spec);
    if (!readsList(target) && listedIn !== undefined && listedIn !== USUAL_NAMESPACE && !hasUnknown(listedIn)) {
      yield problem("ignored-value", {
        path: `${whereSet(target, "config", "istio")}.local-gateways`,
        cause: `Operators before 1.${FIRST_TO_READ_LIST} ignore the namespace ${quote(listedIn)} here, and put the Service ${LOCAL.name} into ${USUAL_NAMESPACE}`,
        fix: "If Istio runs elsewhere, set serving.istio.namespace in place of this list.",
        subject: "local-gateways",
      });
    }
    const path = "serving.tls.external.secret";
    const secret = target.own.tls?.external?.secret;
    if (target.own.ingress === "istio" && secret?.includes("/")) {
      const cause = "Istio reads the Secret from its own namespace only";
      yield problem("invalid-value", { path, cause, fix: "Put it there, and give its name alone." });
    }
    if (secret && target.own.istio?.externalGateway?.servers) {
      const cause = "this and serving.istio.externalGateway.servers both define the Gateway's servers";
      yield problem("invalid-value", { path, cause, fix: "Keep one of the two." });
    }
  },

  prerequisites(target, spec) {
    const api = { what: "Istio", groups: ["networking.istio.io", "security.istio.io"] };
    const namespace = localServiceNamespace(target, spec);
    if (!namespace || namespace === target.namespace) return [api];
    const otherwise = "name the one that Istio runs in";
    return [api, { what: `Istio's namespace ${namespace}`, namespace, path: "serving.istio.namespace", otherwise }];
  },

  address(config) {
    const host = configList(config.istio?.["external-gateways"])[0]?.service ?? keyedGateway(config, EXTERNAL)?.[1];
    const [name, namespace] = String(host).split(".");
    return host === undefined ? serviceRef(...STOCK_GATEWAY_SERVICE) : serviceRef(namespace, name);
  },
};

function keyedGateway(config: Config | undefined, { prefix }: { prefix: string }): [string, string] | undefined {
  return Object.entries(config?.istio ?? {}).find(([key]) => key.startsWith(prefix));
}

function readsList({ operator }: Target): boolean {
  return operator === undefined || minorNumber(operator) >= FIRST_TO_READ_LIST;
}

function listedNamespace(spec: Spec): unknown {
  return configList(spec.config?.istio?.["local-gateways"]).find(({ name }) => name === LOCAL.name)?.namespace;
}

/** Where the Operator puts the Service of the local gateway. Undefined while that is not known. */
function localServiceNamespace(target: Target, spec: Spec): string | undefined {
  const config = spec.config?.istio ?? {};
  if ([spec, spec.config].some(isUnknown) || hasUnknown(config)) return undefined;
  const keyed = config[`${LOCAL.prefix}${target.namespace}.${LOCAL.name}`]?.split(".")[1];
  return String((readsList(target) ? listedNamespace(spec) : undefined) ?? keyed ?? USUAL_NAMESPACE);
}
