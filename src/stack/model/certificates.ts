// Which certificates a spec makes Knative ask cert-manager for, and from which issuers.
import type { Part } from "../../catalog/types";
import { isData } from "../../core/data";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { toYaml } from "../args/values";
import { canonicalConfig, configYaml, networkFlags, type Spec } from "./spec";

export const CERT_MANAGER_API = "cert-manager.io/v1";

/** The ClusterIssuer that Serving or Eventing uses by default. No release of Knative ships either issuer. */
export const DEFAULT_ISSUERS: Record<Part, string> = {
  serving: "knative-selfsigned-issuer",
  eventing: "knative-eventing-ca-issuer",
};

/**
 * Serving's three kinds of TLS, by the name of their arg. `flags` are the keys of config-network that turn the kind on,
 * legacy keys included, and `issuerKey` is the key of config-certmanager that names its issuer.
 */
const SERVING_TLS = {
  external: { flags: ["external-domain-tls", "auto-tls", "autoTLS"], issuerKey: "issuerRef" },
  clusterLocal: { flags: ["cluster-local-domain-tls"], issuerKey: "clusterLocalIssuerRef" },
  systemInternal: { flags: ["system-internal-tls", "internal-encryption"], issuerKey: "systemInternalIssuerRef" },
};

const WILDCARD_KEY = "namespace-wildcard-cert-selector";
const ENCRYPTION_KEY = "transport-encryption";

export const ENCRYPTION_PATH = `eventing.config.features.${ENCRYPTION_KEY}`;
const TLS_FLAGS = Object.values(SERVING_TLS).flatMap(({ flags }) => flags);

/** The network keys that decide whether Serving's controller talks to cert-manager. */
export const TLS_KEYS = [...TLS_FLAGS, WILDCARD_KEY];

export type Purpose = keyof typeof SERVING_TLS | "transportEncryption";

export interface CertificateUse {
  purpose: Purpose;
  /** Undefined if the issuer is not one of cert-manager's own ClusterIssuers, or is not known yet. */
  issuer: string | undefined;
}

/** Whether Serving's controller starts its cert-manager reconciler. It decides that once, at start. */
export function runsCertManager(spec: Spec): boolean {
  const selector = canonicalConfig(spec.config).network?.[WILDCARD_KEY];
  return networkFlags(spec, TLS_FLAGS).length > 0 || (Boolean(selector) && !isUnknown(selector));
}

export function hasInternalTls(spec: Spec): boolean {
  return networkFlags(spec, SERVING_TLS.systemInternal.flags).length > 0;
}

export function hasClusterLocalTls(spec: Spec): boolean {
  return networkFlags(spec, SERVING_TLS.clusterLocal.flags).length > 0;
}

function transportEncryption(spec: Spec): string | undefined {
  const mode = canonicalConfig(spec.config).features?.[ENCRYPTION_KEY]?.toLowerCase();
  return mode === "permissive" || mode === "strict" ? mode : undefined;
}

/** Whether the pods of Serving or Eventing themselves serve TLS, with certificates that the Operator asks for. */
export function servesTls(part: Part, spec: Spec): boolean {
  return part === "serving" ? hasInternalTls(spec) : transportEncryption(spec) !== undefined;
}

export function certificateUses(part: Part, spec: Spec): CertificateUse[] {
  if (part === "eventing")
    return servesTls(part, spec) ? [{ purpose: "transportEncryption", issuer: DEFAULT_ISSUERS.eventing }] : [];
  const { network = {}, certmanager = {} } = canonicalConfig(spec.config);
  if (!(network["certificate-class"] ?? "cert-manager.").startsWith("cert-manager.")) return [];
  return Object.entries(SERVING_TLS)
    .filter(([, { flags }]) => networkFlags(spec, flags).length > 0)
    .map(([purpose, { issuerKey }]) => ({
      purpose: purpose as Purpose,
      issuer: [spec.config, certmanager].some(isUnknown) ? undefined : clusterIssuerIn(certmanager[issuerKey]),
    }));
}

/** Serving's use of cluster-local TLS, if the stack also has an Eventing, which must then trust those certificates. */
export function useToTrust(parts: { part: Part; spec: Spec }[]): CertificateUse | undefined {
  const serving = parts.find(({ part }) => part === "serving");
  const eventing = parts.find(({ part }) => part === "eventing");
  const use =
    serving && eventing && certificateUses("serving", serving.spec).find(({ purpose }) => purpose === "clusterLocal");
  return use && hasUnknown(canonicalConfig(serving.spec.config).certmanager)
    ? { ...use, issuer: use.issuer ?? UNKNOWN }
    : use;
}

/**
 * The ClusterIssuer that an issuer reference names. Serving merges the reference into its default reference, so a field
 * that is left out has the default's value.
 */
function clusterIssuerIn(text: string | undefined): string | undefined {
  if (isUnknown(text)) return undefined;
  const reference = configYaml(text);
  const { kind = "ClusterIssuer", name = DEFAULT_ISSUERS.serving, group } = isData(reference) ? reference : {};
  return kind === "ClusterIssuer" && (!group || group === "cert-manager.io") ? String(name) : undefined;
}

/**
 * Turning TLS on in one write would make traffic depend on certificates that are not issued yet. This gives the config
 * for a step before that write, which gets the certificates issued and leaves traffic as it is.
 */
export function untilCertified(part: Part, from: Spec, to: Spec): Spec | undefined {
  if (servesTls(part, from) || !servesTls(part, to)) return undefined;
  if (part === "eventing")
    return transportEncryption(to) === "strict"
      ? { config: { features: { [ENCRYPTION_KEY]: "permissive" } } }
      : undefined;
  const off = { "system-internal-tls": "Disabled", "internal-encryption": "false" };
  // Any wildcard selector starts the cert-manager reconciler, and this one selects no namespace.
  const selector = to.config?.network?.[WILDCARD_KEY] || toYaml({ matchLabels: { "knative-stack/none": "true" } });
  return { config: { network: { ...off, [WILDCARD_KEY]: selector } } };
}
