import { parseDuration } from "../../catalog/config/go-values";
import { duration, exactly, or } from "../../catalog/config/kinds";
import { namespacedName } from "../../catalog/config/kubernetes";
import { key, refused, type Section, UNSET } from "../../catalog/config/section";
import { fields, listOf, mapOf, yaml } from "../../catalog/config/yaml";
import { isData, sameData } from "../../core/data";
import { serviceRef } from "../../core/objects";
import { quote } from "../../core/text";
import { configYaml } from "../model/spec";
import type { IngressAddon } from "./addon";

const timeout = or(duration(), exactly("infinity"), Infinity);

const ENVOY = fields({ class: "text", service: "text" });

/** Unlike the names of fields, these two keys must be in their exact case. */
const visibility = yaml<Record<string, { service?: string } | undefined> | undefined>(
  "an object with a class and a service for each of ExternalIP and ClusterLocal",
  mapOf(ENVOY),
  (given = {}) => {
    if (!sameData(Object.keys(given).sort(), ["ClusterLocal", "ExternalIP"]))
      return refused("it needs ExternalIP and ClusterLocal, and nothing else");
    return Object.values(given).some((envoy) => /\/.*\//.test(envoy?.service ?? ""))
      ? refused('a service must be "namespace/name"')
      : undefined;
  },
);

interface CorsPolicy {
  allowOrigin?: string[];
  allowMethods?: string[];
  allowHeaders?: string[];
  exposeHeaders?: string[];
  maxAge?: string;
}

const TEXTS = listOf("text");

const corsPolicy = yaml<CorsPolicy | undefined>(
  "an object with at least allowOrigin and allowMethods",
  fields({
    allowOrigin: TEXTS,
    allowMethods: TEXTS,
    allowHeaders: TEXTS,
    exposeHeaders: TEXTS,
    maxAge: "text",
    allowCredentials: "boolean",
    allowPrivateNetwork: "boolean",
  }),
  ({ allowOrigin = [], allowMethods = [], allowHeaders = [], exposeHeaders = [], maxAge } = {}) => {
    if (allowOrigin.length === 0 || allowMethods.length === 0) return refused("it needs an origin and a method");
    const wrong = [...allowMethods, ...allowHeaders, ...exposeHeaders].find(
      (name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name),
    );
    if (wrong !== undefined) return refused(`${quote(wrong)} is not the name of one method or header`);
    return maxAge && parseDuration(maxAge) === undefined
      ? refused('maxAge must be a duration such as "10m"')
      : undefined;
  },
);

const section: Section = {
  about: "Which Contour serves routes, and how.",
  keys: {
    visibility: key(
      visibility,
      UNSET,
      "The class and Service of the public and of the internal Contour. Left out, they are contour-external and contour-internal.",
    ),
    "default-tls-secret": key(
      namespacedName,
      UNSET,
      "One certificate for all public addresses. `serving.tls.external.secret` sets it.",
    ),
    "timeout-policy-idle": key(timeout, "infinity", "How long a request may go without a byte."),
    "timeout-policy-response": key(timeout, "infinity", "How long an answer may take."),
    "cors-policy": key(corsPolicy, UNSET, "The CORS policy of every public route."),
  },
};

export const contour: IngressAddon = {
  title: "Contour",
  config: { contour: section },
  internalTls: ["clusterLocal", "systemInternal"],
  prerequisites: () => [{ what: "Contour", groups: ["projectcontour.io"] }],

  renderCertificate(_target, { namespace, name }) {
    return { config: { contour: { "default-tls-secret": `${namespace}/${name}` } } };
  },

  address(config) {
    const given = configYaml(config.contour?.visibility);
    const external = isData(given) && isData(given.ExternalIP) ? given.ExternalIP.service : undefined;
    return serviceRef(...String(external ?? "contour-external/envoy").split("/"));
  },
};
