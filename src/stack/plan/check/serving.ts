// Serving settings that contradict each other or the ingress.
import { minorNumber } from "../../../catalog/releases";
import { at, isData, knownEntries } from "../../../core/data";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { listed, pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { chosenIngress, effectiveIngressClass, servingIngress } from "../../addons";
import type { IngressAddon } from "../../addons/addon";
import { INGRESSES } from "../../addons/registry";
import { type AddonName, canonicalConfig, ingressClassOf, type IngressName, type Spec } from "../../model/spec";
import { type Target, whereSet } from "../../model/target";
import { notEnabled } from "./names";

/** The first minor whose controller talks to cert-manager itself. */
const FIRST_WITH_CERT_MANAGER = 15;

export function* checkServing(target: Target, spec: Spec): Problems {
  yield* checkDisabledIngresses(target);
  yield* checkIngressClass(target, spec);
  yield* checkTls(target);
  yield* checkRedirect(target, spec);
  yield* checkRegistryCa(target, spec);
  yield* checkSidecarImage(target, spec);
}

function* checkDisabledIngresses({ own, raw, addons }: Target): Problems {
  function* check(subject: string, path: string, settings: unknown = {}): Problems {
    if (
      !isData(settings) ||
      Object.keys(settings).length === 0 ||
      isUnknown(settings) ||
      addons.includes(subject as AddonName)
    )
      return;
    yield notEnabled(subject, { path, subject, cause: `${subject} is off, so this has no effect` });
  }
  for (const [name, { arg = name }] of Object.entries(INGRESSES)) yield* check(name, `serving.${arg}`, at(own, arg));
  for (const [name, { enabled, ...settings } = {}] of knownEntries(raw.ingress))
    yield* check(name, pathTo("serving.spec.ingress", name), settings);
}

function* checkIngressClass(target: Target, spec: Spec): Problems {
  const { own, addons, raw } = target;
  const written = { ...canonicalConfig(own.config).network, ...raw.config?.network };
  const key = ["ingress-class", "ingress.class"].find((name) => name in written);
  const path = key ? pathTo(whereSet(target, "config", "network"), key) : "serving.ingressClass";
  if (hasUnknown(written) && !key) return;
  if (chosenIngress(own) === "external") {
    const cause = "an external ingress needs its class";
    const fix = "Set it to the class that your ingress answers to.";
    if (own.ingressClass === undefined && !key) yield problem("ingress-class", { path, cause, fix });
    return;
  }
  // The user's key is checked, and not the class in force: the key that we write would hide a wrong legacy one.
  const wanted = (key && written[key]) ?? effectiveIngressClass(spec);
  if (isUnknown(wanted) || addons.some((name) => ingressClassOf(name) === wanted)) return;
  const cause = `no enabled ingress answers to the class ${quote(wanted)}, so no route would become ready`;
  const fix = `Choose the ingress with serving.ingress (now "${chosenIngress(own)}"), which sets the class too. For one that you run yourself, use "external" with ingressClass.`;
  yield problem("ingress-class", { path, cause, fix });
}

function* checkTls({ own, version }: Target): Problems {
  const { external, clusterLocal, systemInternal } = own.tls ?? {};
  const ingress = chosenIngress(own);
  const unsupported = (arg: string, supports: (addon: IngressAddon) => unknown): Problem[] => {
    const fitting = keysOf(INGRESSES).filter((name) => supports(INGRESSES[name]));
    const cause = `the ingress "${ingress}" does not support this`;
    const fix = `Remove it, or use another ingress: it works with ${listed(fitting)}.`;
    return fitting.includes(ingress as IngressName)
      ? []
      : [problem("tls-unsupported", { path: `serving.tls.${arg}`, cause, fix })];
  };
  if (external?.secret !== undefined) yield* unsupported("external.secret", (addon) => addon.renderCertificate);
  for (const arg of ["clusterLocal", "systemInternal"] as const)
    if (own.tls?.[arg] && ingress !== "external")
      yield* unsupported(arg, ({ internalTls }) => internalTls.includes(arg));

  const path = "serving.tls.external";
  if (external && (external.issuer === undefined) === (external.secret === undefined)) {
    const fix = "Name a cert-manager ClusterIssuer, or an existing TLS Secret.";
    yield problem("invalid-value", { path, cause: "this needs exactly one of issuer and secret", fix });
  } else if (external?.wildcardNamespaceSelector && external.issuer === undefined) {
    const cause = "wildcard certificates come from an issuer";
    const fix = "Use issuer in place of secret, or remove this.";
    yield problem("invalid-value", { path: `${path}.wildcardNamespaceSelector`, cause, fix });
  }
  if (
    (external?.issuer ?? clusterLocal ?? systemInternal) &&
    version &&
    minorNumber(version) < FIRST_WITH_CERT_MANAGER
  ) {
    const cause = `Serving ${version} needs net-certmanager for this, which the Operator does not bundle`;
    const fix = `Upgrade to 1.${FIRST_WITH_CERT_MANAGER} or later first.`;
    yield problem("tls-unsupported", { path: "serving.tls", cause, fix });
  }
}

function* checkRedirect(target: Target, spec: Spec): Problems {
  const key = ["http-protocol", "httpProtocol"].find((name) => spec.config?.network?.[name] !== undefined);
  const ingress = servingIngress(spec);
  if (!key || !ingress?.ignoresRedirect || spec.config?.network?.[key]?.toLowerCase() !== "redirected") return;
  const typed = target.own.tls?.external?.redirectHttp;
  yield problem("tls-unsupported", {
    path: typed ? "serving.tls.external.redirectHttp" : pathTo(whereSet(target, "config", "network"), key),
    cause: `Knative's ingress for the ${ingress.title} makes no redirect, so plain HTTP would stay open`,
    fix: "Remove this. Give your Gateway no HTTP listener for Knative's routes, and redirect with a route of your own.",
  });
}

/** The Operator gives this override only to the Image object that has the sidecar cached. */
function* checkSidecarImage({ raw }: Target, spec: Spec): Problems {
  const image = raw.registry?.override?.["queue-proxy"];
  const deployment = spec.config?.deployment ?? {};
  const inForce = deployment["queue-sidecar-image"] ?? deployment.queueSidecarImage;
  if (image === undefined || image === inForce || hasUnknown([image, deployment])) return;
  yield problem("ignored-value", {
    path: "serving.spec.registry.override.queue-proxy",
    cause: "this does not change the image of the sidecar that pods pull",
    fix: 'Set serving.config.deployment["queue-sidecar-image"] to it too.',
  });
}

function* checkRegistryCa({ own: { registryCa }, raw }: Target, spec: Spec): Problems {
  const given = raw["controller-custom-certs"];
  const { type = "", name } = spec["controller-custom-certs"] ?? {};
  if (registryCa && (registryCa.configMap === undefined) === (registryCa.secret === undefined)) {
    const cause = "this needs exactly one of configMap and secret";
    const fix = "Name the one that holds the CAs.";
    yield problem("invalid-value", { path: "serving.registryCa", cause, fix });
  } else if (given && !hasUnknown(given) && (type || name) && !(name && ["ConfigMap", "Secret"].includes(type))) {
    const cause = "this needs a name, and ConfigMap or Secret as its type";
    const fix = "Use serving.registryCa.";
    yield problem("invalid-value", { path: "serving.spec.controller-custom-certs", cause, fix });
  }
}
