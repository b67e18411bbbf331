import { isIpAddress } from "../../catalog/config/kubernetes";
import { parseBool } from "../../catalog/config/go-values";
import { minorNumber } from "../../catalog/releases";
import { tidy } from "../../core/data";
import { serviceRef } from "../../core/objects";
import { problem, type Problems } from "../../core/problems";
import { pathTo, quote } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { ServiceType } from "../args/serving";
import { toYaml } from "../args/values";
import { hasClusterLocalTls } from "../model/certificates";
import { moverFor } from "../model/moves";
import type { Spec } from "../model/spec";
import { ANY_KEY } from "../model/start-settings";
import { type Target, whereSet } from "../model/target";
import type { IngressAddon } from "./addon";
import { envoyBootstrap } from "./kourier-bootstrap";
import { KOURIER_SECTIONS } from "./kourier-config";

const GATEWAY = "3scale-kourier-gateway";
const CONTROLLER = "net-kourier-controller";

/** For each arg, its field in the spec, and the type of Service that it needs. */
const FIELDS = [
  { arg: "serviceType", field: "service-type", requiredType: undefined },
  { arg: "loadBalancerIp", field: "service-load-balancer-ip", requiredType: "LoadBalancer" },
  { arg: "httpNodePort", field: "http-port", requiredType: "NodePort" },
  { arg: "httpsNodePort", field: "https-port", requiredType: "NodePort" },
] as const;

/** The args that the spec has no field for, and the types of Service that each needs. */
const PATCHED = [
  { arg: "externalTrafficPolicy", allowedTypes: ["LoadBalancer", "NodePort"] },
  { arg: "loadBalancerSourceRanges", allowedTypes: ["LoadBalancer"] },
] as const;

/** It means what the field does. Unlike that, the Operator can set it, so the load balancer never exists without it. */
const SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges";

const USUAL_NODE_PORTS = { from: 30000, to: 32767 };

/** From this minor on, the Operator rewrites the bootstrap after our config, and would rewrite our namespace in it too. */
const FIRST_TO_MOVE_BOOTSTRAP = 24;

export const kourier: IngressAddon = {
  title: "Kourier",
  internalTls: ["clusterLocal", "systemInternal"],
  config: KOURIER_SECTIONS,
  standaloneNamespace: "kourier-system",
  foreignPrograms: [GATEWAY],
  podFields: { [GATEWAY]: ["ingress", "kourier", "bootstrap-configmap"] },
  startSettings: [
    { section: "kourier", keys: /^extauthz-(host|protocol)$/, readers: [CONTROLLER], from: 19 },
    { section: "kourier-bootstrap", keys: ANY_KEY, readers: [GATEWAY] },
  ],

  render({ own }) {
    const ranges = own.kourier?.loadBalancerSourceRanges?.join(",");
    return {
      ingress: { kourier: Object.fromEntries(FIELDS.map(({ arg, field }) => [field, own.kourier?.[arg]])) },
      services: ranges ? [{ name: "kourier", annotations: { [SOURCE_RANGES]: ranges } }] : undefined,
    };
  },

  patches({ own, namespace }) {
    const spec = tidy(Object.fromEntries(PATCHED.map(({ arg }) => [arg, own.kourier?.[arg]])));
    return [{ apiVersion: "v1", kind: "Service", namespace, name: "kourier", spec }];
  },

  fromSpec(spec, target) {
    return FIELDS.flatMap(({ arg, field }) =>
      moverFor(target)([["ingress", "kourier", field]], ["kourier", arg], spec.ingress?.kourier?.[field]),
    );
  },

  defaults({ namespace, operator, version, shipped, raw }) {
    const envoy = shipped.addons.kourier?.envoy;
    const isMoved =
      namespace === "knative-serving" || minorNumber(operator ?? version ?? "") >= FIRST_TO_MOVE_BOOTSTRAP;
    if (!envoy || isMoved || raw.ingress?.kourier?.["bootstrap-configmap"]) return {};
    return { config: { "kourier-bootstrap": { "envoy-bootstrap.yaml": toYaml(envoyBootstrap(namespace, envoy)) } } };
  },

  renderCertificate({ shipped }, { namespace, name }) {
    if (shipped.addons.kourier?.configMaps["config-kourier"]?.includes("certs-secret-name"))
      return { config: { kourier: { "certs-secret-name": name, "certs-secret-namespace": namespace } } };
    const envVars = [
      { name: "CERTS_SECRET_NAME", value: name },
      { name: "CERTS_SECRET_NAMESPACE", value: namespace },
    ];
    return { workloads: [{ name: CONTROLLER, env: [{ container: "controller", envVars }] }] };
  },

  secrets(target, { config, workloads }) {
    const env = workloads?.find(({ name }) => name === CONTROLLER)?.env?.flatMap(({ envVars = [] }) => envVars) ?? [];
    const setting = (key: string): unknown =>
      config?.kourier?.[key] ?? env.find(({ name }) => name === key.toUpperCase().replaceAll("-", "_"))?.value;
    const pathOf = (key: string): string => pathTo(whereSet(target, "config", "kourier"), key);
    return [
      {
        name: setting("certs-secret-name"),
        namespace: setting("certs-secret-namespace"),
        path: target.own.tls?.external?.secret ? "serving.tls.external.secret" : pathOf("certs-secret-name"),
      },
      { name: setting("cluster-cert-secret"), namespace: target.namespace, path: pathOf("cluster-cert-secret") },
    ].flatMap(({ name, namespace, path }) =>
      name && namespace ? { name: String(name), namespace: String(namespace), path } : [],
    );
  },

  *check(target, spec) {
    const { own } = target;
    yield* checkProxyProtocol(target, spec);
    const fields = spec.ingress?.kourier ?? {};
    const type = String(fields["service-type"] ?? "LoadBalancer");
    if (isUnknown(type) || isUnknown(fields)) return;
    if (!Object.hasOwn(ServiceType, type)) {
      const path = "serving.spec.ingress.kourier.service-type";
      const fix = "Use LoadBalancer, NodePort or ClusterIP.";
      yield problem("kourier-service", {
        path,
        cause: `the Operator does not support ${quote(type)}`,
        fix,
        value: type,
      });
      return;
    }
    for (const { arg, field, requiredType } of FIELDS) {
      const value = fields[field];
      if (!requiredType || !value) continue;
      const path = own.kourier?.[arg] ? `serving.kourier.${arg}` : `serving.spec.ingress.kourier.${field}`;
      yield* checkServiceField({ path, value, requiredType, type });
    }
    for (const { arg, allowedTypes } of PATCHED) {
      const value = own.kourier?.[arg];
      if (value?.length && !allowedTypes.some((each) => each === type))
        yield* checkServiceField({ path: `serving.kourier.${arg}`, value, requiredType: allowedTypes[0], type });
    }
  },

  address: (_config, servingNamespace) => serviceRef(servingNamespace, "kourier"),

  exposure({ ingress }) {
    return [ingress?.kourier?.["service-type"] ?? "LoadBalancer", ingress?.kourier?.["service-load-balancer-ip"]];
  },
};

/** For its prober of HTTPS inside the cluster, Kourier turns the protocol off in the config that all its listeners share. */
function* checkProxyProtocol(target: Target, spec: Spec): Problems {
  const key = "enable-proxy-protocol";
  if (!parseBool(spec.config?.kourier?.[key] ?? "") || !hasClusterLocalTls(spec)) return;
  const cause =
    "with cluster-local TLS, Kourier then turns no new Service ready, and its port 443 rejects the PROXY protocol";
  const fix = "Remove this or serving.tls.clusterLocal.";
  yield problem("tls-unsupported", { path: pathTo(whereSet(target, "config", "kourier"), key), cause, fix });
}

function* checkServiceField({
  path,
  value,
  requiredType,
  type,
}: {
  path: string;
  value: unknown;
  requiredType: string;
  type: string;
}): Problems {
  const { from, to } = USUAL_NODE_PORTS;
  if (type !== requiredType) {
    const fix = `Set serving.kourier.serviceType to "${requiredType}", or remove this.`;
    yield problem("kourier-service", {
      path,
      cause: `this needs a ${requiredType} Service, and Kourier's is a ${type}`,
      fix,
    });
  } else if (requiredType === "LoadBalancer" && !isIpAddress(value) && !isUnknown(value)) {
    const cause = `${quote(value)} is not an IP address`;
    const fix = "Use the address that you reserved for the load balancer.";
    yield problem("invalid-value", { path, cause, fix, value });
  } else if (requiredType === "NodePort" && (Number(value) < from || Number(value) > to)) {
    const cause = `${value} is outside the node ports that a cluster has by default, ${from} to ${to}`;
    yield problem("node-port", {
      path,
      cause,
      fix: "Use a port in that range. If your cluster has another range, waive this check.",
    });
  }
}
