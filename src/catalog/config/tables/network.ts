// Serving's config-network, config-domain and config-certmanager: the addresses of routes, and their TLS.
import { quote } from "../../../core/text";
import { boolean, exactly, oneOf, orEmpty, text, tolerated, trimmed, whole } from "../kinds";
import { isDnsLabel, isHostName, isServiceHost, labelSelector } from "../kubernetes";
import { Flaw, type Key, key, type Kind, refused, risky, type Section, UNSET } from "../section";
import { EVERY_ENTRY, NO_ENTRIES, type Sample, type SampleMap, template } from "../template";
import { fields, mapOf, yaml } from "../yaml";

/** What Go's URL parser takes as a host with no path. */
const URL_HOST = /^[\w.~!$&'()*+,;=<>"\P{ASCII}-]+(:\d*)?\/?$/u;

const route = (entries: SampleMap): Sample => ({
  Name: "name",
  Namespace: "namespace",
  Domain: "example.com",
  Labels: entries,
  Annotations: entries,
});

/** Serving's webhook tries the template on a route without labels, and only requires a URL. Serving's controller requires a host name. */
const domainTemplate = template("a Go template over .Name, .Namespace, .Domain, .Labels and .Annotations", (render) => {
  const bare = render(route(NO_ENTRIES));
  const labelled = render(route(EVERY_ENTRY));
  if (typeof bare !== "string") return bare;
  if (isHostName(bare) || (URL_HOST.test(bare) && (typeof labelled !== "string" || isHostName(labelled))))
    return undefined;
  const fix = /:\d+$/.test(bare)
    ? "Leave the port out: it belongs to the ingress's Service."
    : "Make it give lower-case names with dots between them, as {{.Name}}.{{.Namespace}}.{{.Domain}} does.";
  return refused(`it gives ${quote(bare)}, which is no host name, so every public route would fail`, fix);
});

const tagTemplate = template("a Go template over .Name and .Tag", (render) => {
  const name = render({ Name: "name", Tag: "tag" });
  return typeof name !== "string"
    ? name
    : !isDnsLabel(name) && risky(`it gives ${quote(name)}, which no Service can be called`);
});

const strictSwitch = orEmpty(oneOf("enabled", "disabled"));
const lenientSwitch = tolerated(oneOf("enabled", "disabled"), "ignored", "TLS is then off");

export const network: Section = {
  about: "The host names of routes, their ingress and their TLS.",
  keys: {
    "ingress-class": key(text(), UNSET, "The ingress that serves routes. `serving.ingress` sets it.", {
      legacy: "ingress.class",
    }),
    "certificate-class": key(
      text(),
      "cert-manager.certificate.networking.knative.dev",
      "The controller that gets certificates for routes.",
      { legacy: "certificate.class" },
    ),
    "domain-template": key(
      trimmed(domainTemplate),
      "{{.Name}}.{{.Namespace}}.{{.Domain}}",
      "The host name of a public route.",
      { legacy: "domainTemplate", arg: "serving.domainTemplate" },
    ),
    "tag-template": key(
      trimmed(tagTemplate),
      "{{.Tag}}-{{.Name}}",
      "The name that a tagged share of traffic has in its host name.",
      { legacy: "tagTemplate" },
    ),
    "external-domain-tls": key(
      lenientSwitch,
      "disabled",
      "Whether public routes get certificates. `serving.tls.external` sets it.",
    ),
    "auto-tls": key(lenientSwitch, "disabled", "The older switch for `external-domain-tls`.", { legacy: "autoTLS" }),
    "cluster-local-domain-tls": key(
      strictSwitch,
      "disabled",
      "Whether addresses inside the cluster get certificates. `serving.tls.clusterLocal` sets it.",
    ),
    "system-internal-tls": key(
      strictSwitch,
      "disabled",
      "Whether the ingress, the activator and apps use TLS between them. `serving.tls.systemInternal` sets it.",
    ),
    "internal-encryption": key(boolean, "false", "The older switch for `system-internal-tls`."),
    "http-protocol": key(
      orEmpty(oneOf("enabled", "redirected", "disabled")),
      "enabled",
      "What a route with TLS does with plain HTTP.",
      { legacy: "httpProtocol" },
    ),
    "default-external-scheme": key(
      tolerated(trimmed(exactly("http", "https")), "risky", "every public URL then starts with it"),
      "http",
      "The scheme in the URL of a route without TLS of its own, as behind a load balancer that has it.",
      { legacy: "defaultExternalScheme" },
    ),
    "namespace-wildcard-cert-selector": key(
      labelSelector,
      "",
      "The namespaces that get one wildcard certificate each.",
      { arg: "serving.tls.external.wildcardNamespaceSelector" },
    ),
    "rollout-duration": key(whole("int64", { min: 0 }), "0", "Over how many seconds traffic moves to a new Revision.", {
      legacy: "rolloutDuration",
    }),
    "autocreate-cluster-domain-claims": key(
      boolean,
      "false",
      "Whether a DomainMapping may take a domain that no ClusterDomainClaim gives its namespace.",
      { legacy: "autocreateClusterDomainClaims" },
    ),
    "enable-mesh-pod-addressability": key(
      boolean,
      "false",
      "Whether Knative may reach pods directly through a service mesh.",
    ),
    "mesh-compatibility-mode": key(
      tolerated(oneOf("auto", "enabled", "disabled"), "ignored"),
      "auto",
      "Whether Knative reaches pods by their Service, as a mesh needs, or by their own addresses.",
    ),
  },
};

const domainValue = yaml(
  '"" for all routes, or an object with a selector of labels',
  fields({ selector: mapOf("text"), type: "text" }),
);

/** The name of a ConfigMap is a valid domain too, and gets here when its keys are nested one level too deep. */
const domainEntry: Kind = {
  ...domainValue,
  read(text, reading) {
    const value = domainValue.read(text, reading);
    const name = reading.key;
    const isDomain = isServiceHost(name) && !/^config-[^.]*$/.test(name);
    if (isDomain || (value instanceof Flaw && value.effect === "refused")) return value;
    return risky(
      `its key ${quote(name)} then ends the host names of routes`,
      "Make the key a domain, such as apps.example.com.",
    );
  },
};

export const domain: Section = {
  about: "The domains of routes. Each key is a domain, and its value says which routes get it.",
  keys: {},
  patterns: [[/./, key(domainEntry, UNSET, "The routes that get this domain.")]],
};

const issuer = yaml(
  "an object with the kind and name of an issuer",
  fields({ kind: "text", name: "text", group: "text" }),
);
const issuerKey = (about: string): Key =>
  key(issuer, "{ kind: ClusterIssuer, name: knative-selfsigned-issuer }", about);

export const certmanager: Section = {
  about: "The cert-manager issuers of Serving's certificates. `serving.tls` sets them.",
  keys: {
    issuerRef: issuerKey("The issuer for public routes."),
    clusterLocalIssuerRef: issuerKey("The issuer for addresses inside the cluster."),
    systemInternalIssuerRef: issuerKey("The issuer for TLS between the ingress, the activator and apps."),
  },
};
