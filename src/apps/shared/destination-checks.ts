// What Eventing refuses of a destination or a reference, and what it admits and cannot follow.
import { groupOf } from "../../core/objects";
import { invalid, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { checkGiven, isSet, neverReady } from "./field-checks";
import type { KnativeConfig } from "./knative-config";
import type { Destination, ExtendedReference, Reference } from "./specs";
import { checkLogin, checkPathBesideRef } from "./undeliverable";

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const HAS_SCHEME_AND_HOST = /^[a-z][a-z\d+.-]*:\/\/[^/?#]/i;

const UNREADABLE_URL = [
  // A control character.
  /\p{Cc}/u,
  // Before the query, a % that two hexadecimal digits do not follow.
  /^[^?]*%(?![\da-f]{2})/iu,
  // A space in the host.
  /^\w+:\/\/[^/?#]*\s/iu,
  // A port that is not a number.
  /^\w+:\/\/([^/?#]*@)?[^/?#@[\]]*:\d*[^\d/?#@][^/?#@]*([/?#]|$)/iu,
];

/** A URL may hold a credential, so no message quotes it. */
export function* checkDestination(
  destination: Destination,
  path: string,
  config: KnativeConfig,
  kind: string,
): Problems {
  const { ref, uri = "", CACerts } = destination;
  yield* checkLogin(destination, path, kind);
  if (isUnknown(ref) || isUnknown(uri)) return;
  if (!ref && !HAS_SCHEME_AND_HOST.test(uri)) {
    const fix = "Give a KnativeService, another resource, a ref, or a URL that starts with http:// or https://.";
    yield invalid(path, "this is neither an object nor a whole URL", fix);
  } else if (ref && HAS_SCHEME.test(uri))
    yield invalid(path, "this has both a ref and a whole URL", "Keep one, or make uri a path such as /events.");
  else if (UNREADABLE_URL.some((pattern) => pattern.test(uri)))
    yield invalid(path, "this URL cannot be read", "Check its port, and write a space or a % as %20 or %25.");
  else if (!ref && !/^https?:/i.test(uri))
    yield neverReady(path, "events are sent only over HTTP", "Use a URL that starts with http:// or https://.");
  else yield* checkPathBesideRef(destination, path);
  // Where a destination has both `ref` and `uri`, the webhook admits even a reference that Eventing cannot follow.
  if (ref) yield* checkReference(ref, pathTo(path, "ref"), config, uri ? neverReady : invalid);
  if (ref && lacksAddress(ref) && !config.mayBe("kreference-mapping", "enabled"))
    yield neverReady(
      path,
      `the kind ${ref.kind} has no address`,
      "Give a KnativeService, a Broker, a Channel or a sink. For a Deployment, give the Kubernetes Service in front of it.",
    );
  if (CACerts !== undefined && !isUnknown(CACerts) && !CACerts.includes("-----BEGIN CERTIFICATE-----")) {
    const refuse = ref && !uri ? neverReady : invalid;
    yield refuse(pathTo(path, "CACerts"), "this holds no certificate", "Give it in the PEM format.");
  }
}

/** By API group, the kinds that people mistake for a destination, but that never have an address. Eventing ignores the case of a kind. */
const WITHOUT_ADDRESS: Record<string, RegExp> = {
  "": /^pod$/i,
  apps: /./,
  batch: /./,
  "networking.k8s.io": /./,
  "serving.knative.dev": /^(revision|configuration)$/i,
  "eventing.knative.dev": /^trigger$/i,
  "messaging.knative.dev": /^subscription$/i,
  "sources.knative.dev": /^((ping|apiserver|container|kafka)source|sinkbinding)$/i,
};

function lacksAddress({ apiVersion, kind }: Reference): boolean {
  if (!isSet(apiVersion) || !isSet(kind)) return false;
  const group = groupOf({ apiVersion });
  return Object.hasOwn(WITHOUT_ADDRESS, group) && WITHOUT_ADDRESS[group]?.test(kind) === true;
}

export function* checkReference(
  ref: ExtendedReference,
  path: string,
  config: KnativeConfig,
  refuse = invalid,
): Problems {
  if (isSet(ref.group) && !config.mayBe("kreference-group", "enabled"))
    yield config.needsFlag(pathTo(path, "group"), "kreference-group");
  else if (isSet(ref.group) && isSet(ref.apiVersion) && !ref.apiVersion.startsWith(`${ref.group}/`))
    yield invalid(pathTo(path, "group"), "apiVersion names another group", "Keep one of the two.");
  yield* checkGiven(ref, path, ref.group ? ["kind", "name"] : ["apiVersion", "kind", "name"], refuse);
}
