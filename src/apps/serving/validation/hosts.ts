// The host names that Serving makes for a Service, and their certificates. The webhook looks at neither.
import { load } from "js-yaml";
import { isHostName } from "../../../catalog/config/kubernetes";
import { filledTemplate } from "../../../catalog/config/template";
import { at, isData } from "../../../core/data";
import { under } from "../../../core/judge";
import type { Labels } from "../../../core/objects";
import { problem, type Problems } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { isSet, known } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import { Visibility } from "../args";
import { hostLabel } from "../release/args";
import { httpProtocolIn, VISIBILITY_LABEL } from "../render";
import { classOf, NETWORKING, SERVICE_ANNOTATIONS } from "./annotations";
import type { ServiceToValidate } from "./start";

/** The most characters in one label of a host, and in the common name of a certificate as Serving makes it. */
const LONGEST = 63;

const CLUSTER_DOMAIN = "svc.cluster.local";

const TLS_OFF_KEYS = ["disableAutoTLS", "disable-auto-tls", "disable-external-domain-tls"];

/** `{{index .Labels "team"}}` or `{{.Annotations.team}}`. */
const ENTRY = /\{\{\s*(?:index\s+\.(Labels|Annotations)\s+"([^"]+)"|\.(Labels|Annotations)\.(\w+))\s*\}\}/g;

export function* checkHosts(app: ServiceToValidate, config: KnativeConfig): Problems {
  const { metadata, spec } = app.main;
  if (hasUnknown([metadata.name, metadata.labels, metadata.annotations])) return;
  if (!hostLabel.safeParse(metadata.name).success) return;
  yield* checkHost(app, config, "name");
  for (const [{ tag }, path] of known(spec.traffic, "spec.traffic"))
    if (isSet(tag) && hostLabel.safeParse(tag).success) yield* checkHost(app, config, pathTo(path, "tag"), tag);
  const canaryTag = app.settings.canary?.tag;
  if (isSet(canaryTag)) yield* checkHost(app, config, "canary.tag", canaryTag);
  for (const domain of domainsWithoutSecret(app).filter((each) => each.length > LONGEST))
    if (asksCertManager(metadata.annotations ?? {}, config))
      yield problem("derived-name", {
        path: "domains",
        cause: `${domain} has ${domain.length} characters, and Serving gets no certificate for more than ${LONGEST}`,
        fix: "Use a shorter name, or give the domain a Secret in certificates.",
        subject: domain,
      });
  yield* checkRedirect(app, config);
}

function* checkHost({ main }: ServiceToValidate, config: KnativeConfig, path: string, tag?: string): Problems {
  const { name: service, namespace = "", labels = {}, annotations = {} } = main.metadata;
  // Names that fit into one label together are not worth a read of the cluster's templates.
  if (!config.isKnown && [tag, service, namespace].filter(Boolean).join("-").length <= LONGEST) return;
  const refuse = (cause: string, fix: string): Problems => [problem("derived-name", { path, cause, fix })];

  const tagTemplate = config.value<string>("network", "tag-template") ?? "";
  const name = tag ? filledTemplate(tagTemplate, { Name: service, Tag: tag }) : service;
  if (!name) return;
  if (name.length > LONGEST)
    return yield* refuse(
      `Serving makes a Kubernetes Service ${quote(name)} for this tag, which has ${name.length} characters of at most ${LONGEST}`,
      "Shorten the tag or the Service's name.",
    );

  const domain = domainOf(labels, config);
  const template = config.value<string>("network", "domain-template");
  if (labels[VISIBILITY_LABEL] === Visibility.ClusterLocal || !template || !isSet(namespace)) return;
  const withEntries = template.replace(ENTRY, (action, ...groups: (string | undefined)[]) => {
    const [map, key = ""] = groups.slice(0, 4).filter(Boolean);
    // Serving adds labels and annotations of its own to the Route.
    return key.startsWith("serving.knative.dev/") ? action : ((map === "Labels" ? labels : annotations)[key] ?? "");
  });
  const fields = {
    Name: name,
    Namespace: namespace,
    Domain: domain ?? CLUSTER_DOMAIN,
    Labels: null,
    Annotations: null,
  };
  const host = filledTemplate(withEntries, fields);
  if (host === undefined) return;
  const tooLong = host.split(".").find((label) => label.length > LONGEST);
  const orTemplate = (advice: string): string => config.fix(`${advice}, or change`, "network", "domain-template");
  if (tooLong)
    yield* refuse(
      `the label ${quote(tooLong)} of its host would have ${tooLong.length} characters of at most ${LONGEST}, so the Route is never ready`,
      orTemplate(`Shorten ${tag ? "the tag, " : ""}the name or the namespace`),
    );
  else if (!isHostName(host))
    yield* refuse(
      `its host would be ${quote(host)}, which is no host name, so the Route is never ready`,
      orTemplate("Give the Service each label and annotation that the template asks for"),
    );
  // For a long host, Serving takes `k.<domain>` as the certificate's common name.
  else if (host.length > LONGEST && `k.${domain}`.length > LONGEST && asksCertManager(annotations, config))
    if (!turnsTlsOff(annotations) && config.lacks("network", "namespace-wildcard-cert-selector"))
      yield* refuse(
        `Serving gets no certificate for ${host}, as neither that nor k.${domain} fits into ${LONGEST} characters`,
        "Give the Service a shorter domain.",
      );
}

/** The domain whose selector has the most labels, all of which the Service has. Undefined where the config is not known. */
function domainOf(labels: Labels, config: KnativeConfig): string | undefined {
  const domains = config.section("domain");
  if (!domains) return undefined;
  const matching = Object.entries(domains).flatMap(([domain, text]) => {
    const selector = at(yamlOf(text), "selector");
    const wanted = Object.entries(isData(selector) ? selector : {});
    const matches = domain !== "_example" && wanted.every(([key, value]) => labels[key] === value);
    return matches ? { domain, count: wanted.length } : [];
  });
  return matching.sort((a, b) => b.count - a.count || (a.domain < b.domain ? -1 : 1))[0]?.domain ?? CLUSTER_DOMAIN;
}

function yamlOf(text: string): unknown {
  try {
    return load(text);
  } catch {
    return undefined;
  }
}

function domainsWithoutSecret({ settings: { domains = [], certificates = {} } }: ServiceToValidate): string[] {
  return domains.filter((domain) => !certificates[domain]);
}

/** Whether Serving gets certificates for public hosts. Undefined where that is not known. */
function hasExternalTls(config: KnativeConfig): boolean | undefined {
  const value = config.value<string>(
    "network",
    config.lacks("network", "external-domain-tls") ? "auto-tls" : "external-domain-tls",
  );
  return value === undefined ? undefined : value === "enabled";
}

function asksCertManager(annotations: Labels, config: KnativeConfig): boolean {
  const certificateClass = classOf("certificate", annotations, config);
  return hasExternalTls(config) === true && certificateClass?.startsWith("cert-manager.") === true;
}

function turnsTlsOff(annotations: Labels): boolean {
  return TLS_OFF_KEYS.some((key) => /^(1|t|true)$/i.test(annotations[`${NETWORKING}/${key}`] ?? ""));
}

/** The ingress redirects whether or not it has a certificate, and Serving calls the Service ready. */
function* checkRedirect(app: ServiceToValidate, config: KnativeConfig): Problems {
  const { labels = {}, annotations = {} } = app.main.metadata;
  const [key, protocol] = httpProtocolIn(annotations);
  if (protocol?.toLowerCase() !== "redirected") return;
  const hasTls = hasExternalTls(config);
  const ingressClass = classOf("ingress", annotations, config) ?? "";
  // The scheme https says that the ingress or a load balancer has one certificate for all hosts.
  const mayHaveSharedCertificate =
    config.value("network", "default-external-scheme") !== "http" ||
    /certs-secret-name|default-tls-secret/.test(JSON.stringify(app.facts.parts?.serving?.config ?? {}));
  if (hasTls === undefined || mayHaveSharedCertificate || ingressClass.startsWith("gateway-api.")) return;

  const isPublic =
    labels[VISIBILITY_LABEL] !== Visibility.ClusterLocal && !(domainOf(labels, config) ?? "svc.").startsWith("svc.");
  const hosts = [
    ...(isPublic && (!hasTls || turnsTlsOff(annotations)) ? ["the Service's url"] : []),
    ...(hasTls ? [] : domainsWithoutSecret(app)),
  ];
  if (hosts.length === 0) return;
  const found = problem("no-certificate", {
    path: pathTo(SERVICE_ANNOTATIONS, key),
    cause: `there is no certificate for ${listed(hosts)}, so the redirect would lead nowhere`,
    fix: hasTls
      ? "Remove this, or the annotation that turns the Service's TLS off."
      : `Set serving.tls.external of the KnativeStack, or remove this. A cluster-local Service needs only certificates for its domains. ${config.fix("Where a load balancer or the ingress has a certificate, set", "network", "default-external-scheme", ' to "https"')}`,
  });
  // Istio's Gateway, or another project's ingress, may have a certificate that Serving does not know of.
  yield* under("may-work", !/^(kourier\.|contour\.|$)/.test(ingressClass), [found]);
}
