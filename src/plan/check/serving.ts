// Serving settings that contradict each other or the ingress.
import { hasUnknown, isUnknown } from "../../args/unknown";
import { minorNumber } from "../../catalog/releases";
import { knownEntries } from "../data";
import { listed, pathTo, problem, type Problem, quote } from "../problems";
import { chosenIngress } from "../render/ingress";
import { canonicalConfig, effectiveIngressClass, ingressClassOf, type Spec } from "../spec";
import type { Target } from "../target";
import { howToEnable, whereSet } from "./names";

/** The first minor whose controller talks to cert-manager itself. */
const FIRST_WITH_CERT_MANAGER = 15;

export function checkServing(target: Target, spec: Spec): Problem[] {
  return [
    ...checkDisabledIngresses(target),
    ...checkIngressClass(target, spec),
    ...checkKourier(target, spec),
    ...checkIstio(target, spec),
    ...checkTls(target),
    ...checkRegistryCa(target, spec),
  ];
}

function checkDisabledIngresses(target: Target): Problem[] {
  const typed = (["kourier", "istio"] as const).map((name) => ({
    name,
    value: target.own[name],
    path: `serving.${name}`,
  }));
  const raw = knownEntries(target.raw.ingress).map(([name, { enabled, ...value } = {}]) => ({
    name,
    value,
    path: pathTo("serving.spec.ingress", name),
  }));
  return [...typed, ...raw]
    .filter(
      ({ name, value = {} }) => Object.keys(value).length > 0 && !isUnknown(value) && !target.plugins.includes(name),
    )
    .map(({ name, path }) =>
      problem(
        "not-enabled",
        path,
        `${name} is off, so this has no effect`,
        `Remove it, or set ${howToEnable(target, name)}.`,
        name,
      ),
    );
}

function checkIngressClass(target: Target, spec: Spec): Problem[] {
  const { own, plugins, raw } = target;
  const written = { ...canonicalConfig(own.config).network, ...raw.config?.network };
  const key = ["ingress-class", "ingress.class"].find((name) => name in written);
  const path = key ? pathTo(whereSet(target, "config", "network"), key) : "serving.ingressClass";
  if (hasUnknown(written) && !key) return [];
  if (chosenIngress(own) === "external") {
    if (own.ingressClass !== undefined || key) return [];
    return [
      problem(
        "ingress-class",
        path,
        "an external ingress needs its class",
        "Set it to the class that your ingress answers to.",
      ),
    ];
  }
  // The legacy key loses to the one that we write, so a contradiction there would go unnoticed.
  const wanted = (key && written[key]) ?? effectiveIngressClass(spec);
  if (isUnknown(wanted) || plugins.some((name) => ingressClassOf(name) === wanted)) return [];
  const cause = `no enabled ingress answers to the class ${quote(wanted)}, so no route would become ready`;
  const fix = `Choose the ingress with serving.ingress (now "${chosenIngress(own)}"), which sets the class too. For one that you run yourself, use "external" with ingressClass.`;
  return [problem("ingress-class", path, cause, fix)];
}

function checkKourier({ own }: Target, spec: Spec): Problem[] {
  const kourier = spec.ingress?.kourier ?? {};
  const type = String(kourier["service-type"] ?? "LoadBalancer");
  if (isUnknown(type) || isUnknown(kourier)) return [];
  if (!["LoadBalancer", "NodePort", "ClusterIP"].includes(type)) {
    const cause = `the Operator does not support ${quote(type)}`;
    return [
      problem(
        "kourier-service",
        "serving.spec.ingress.kourier.service-type",
        cause,
        "Use LoadBalancer, NodePort or ClusterIP.",
      ),
    ];
  }
  const needs = [
    ["loadBalancerIp", "service-load-balancer-ip", "LoadBalancer"],
    ["httpNodePort", "http-port", "NodePort"],
    ["httpsNodePort", "https-port", "NodePort"],
  ] as const;
  return needs
    .filter(([, field, needed]) => kourier[field] && type !== needed)
    .map(([arg, field, needed]) => {
      const path = own.kourier?.[arg] ? `serving.kourier.${arg}` : `serving.spec.ingress.kourier.${field}`;
      const fix = `Set serving.kourier.serviceType to "${needed}", or remove this.`;
      return problem("kourier-service", path, `this needs a ${needed} Service, and Kourier's is a ${type}`, fix);
    });
}

function checkIstio(target: Target, spec: Spec): Problem[] {
  const keys = Object.keys(spec.config?.istio ?? {});
  if (!keys.some((key) => key.endsWith("-gateways")) || !keys.some((key) => /^(local-)?gateway\./.test(key))) return [];
  const cause =
    "Istio's gateways are given both as lists and by serving.istio or gateway.* keys, which net-istio refuses";
  return [problem("invalid-value", whereSet(target, "config", "istio"), cause, "Keep one of the two forms.")];
}

function checkTls(target: Target): Problem[] {
  const { own, version } = target;
  const { external, clusterLocal, systemInternal } = own.tls ?? {};
  const ingress = chosenIngress(own);
  const problems: Problem[] = [];
  const invalid = (path: string, cause: string, fix: string): number =>
    problems.push(problem("invalid-value", `serving.tls.external${path}`, cause, fix));
  const only = (path: string, setting: unknown, ingresses: string[]): void => {
    if (setting === undefined || ingresses.includes(ingress)) return;
    const fix = `Remove it, or use another ingress: it works with ${listed(ingresses.filter((name) => name !== "external"))}.`;
    problems.push(
      problem("tls-unsupported", `serving.tls.${path}`, `the ingress "${ingress}" does not support this`, fix),
    );
  };
  only("external.secret", external?.secret, ["kourier", "istio", "contour"]);
  only("clusterLocal", clusterLocal, ["kourier", "istio", "contour", "external"]);
  only("systemInternal", systemInternal, ["kourier", "contour", "external"]);

  if (external && (external.issuer === undefined) === (external.secret === undefined)) {
    invalid(
      "",
      "this needs exactly one of issuer and secret",
      "Name a cert-manager ClusterIssuer, or an existing TLS Secret.",
    );
  } else if (external?.wildcardNamespaceSelector && external.issuer === undefined) {
    invalid(
      ".wildcardNamespaceSelector",
      "wildcard certificates come from an issuer",
      "Use issuer in place of secret, or remove this.",
    );
  }
  if (ingress === "istio" && external?.secret?.includes("/")) {
    invalid(".secret", "Istio reads the Secret from its own namespace only", "Put it there, and give its name alone.");
  }
  if (external?.secret && own.istio?.externalGateway?.servers) {
    invalid(
      ".secret",
      "this and serving.istio.externalGateway.servers both define the Gateway's servers",
      "Keep one of the two.",
    );
  }

  const typed = external?.issuer !== undefined || clusterLocal !== undefined || systemInternal !== undefined;
  if (typed && version && minorNumber(version) < FIRST_WITH_CERT_MANAGER) {
    const cause = `Serving ${version} needs net-certmanager for this, which the Operator does not bundle`;
    problems.push(
      problem("tls-unsupported", "serving.tls", cause, `Upgrade to 1.${FIRST_WITH_CERT_MANAGER} or later first.`),
    );
  }
  return problems;
}

function checkRegistryCa({ own: { registryCa }, raw }: Target, spec: Spec): Problem[] {
  if (registryCa && (registryCa.configMap === undefined) === (registryCa.secret === undefined)) {
    return [
      problem(
        "invalid-value",
        "serving.registryCa",
        "this needs exactly one of configMap and secret",
        "Name the one that holds the CAs.",
      ),
    ];
  }
  const { type, name } = spec["controller-custom-certs"] ?? {};
  if (!raw["controller-custom-certs"] || hasUnknown(raw["controller-custom-certs"]) || (!type && !name)) return [];
  if (name && (type === "ConfigMap" || type === "Secret")) return [];
  const cause = "this needs a name, and ConfigMap or Secret as its type";
  return [problem("invalid-value", "serving.spec.controller-custom-certs", cause, "Use serving.registryCa.")];
}
