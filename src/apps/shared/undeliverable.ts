// The destinations that Eventing admits and calls Ready, and at which no event arrives.
import { groupOf } from "../../core/objects";
import { problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { Destination } from "./specs";

const HAS_LOGIN = /^([a-z][a-z\d+.-]*:)?\/\/[^/?#]*@/i;

/**
 * A source sends to its `sink` itself, and a Broker's filter sends to a Trigger's subscriber. Both turn a URL's login into
 * an Authorization header. Every other destination gets into a channel's list of subscribers. The in-memory dispatcher
 * compares that list with `cmp.Diff`, which panics at the private fields of a login.
 */
export function* checkLogin({ uri = "" }: Destination, path: string, kind: string): Problems {
  const bypassesChannel = path === "spec.sink" || (kind === "Trigger" && path === "spec.subscriber");
  if (bypassesChannel || !HAS_LOGIN.test(uri)) return;
  const cause = "this URL has a login before an @, at which the dispatcher of all in-memory channels crashes";
  const fix = "Take the login out. Where the receiver needs one, send to a KnativeService that adds it.";
  yield problem("undeliverable", { path, cause, fix });
}

/** By API group, the kinds that take events at one path only. A shared ingress tells by that path which object is meant. */
const WITH_FIXED_PATH: Record<string, string[]> = {
  "eventing.knative.dev": ["Broker", "KafkaSink"],
  "sinks.knative.dev": ["JobSink"],
};

/** The same for the kinds whose address is a channel's host, which answers 400 to a path. */
const WITHOUT_PATH: Record<string, string[]> = {
  "messaging.knative.dev": ["Channel", "InMemoryChannel"],
  "flows.knative.dev": ["Sequence", "Parallel"],
};

/** Eventing resolves `uri` as a browser resolves a link: `/x` beside the address `/shop/events` gives `/x`, and `x` gives `/shop/x`. */
export function* checkPathBesideRef({ ref, uri }: Destination, path: string): Problems {
  if (!ref || !uri || isUnknown(uri) || hasUnknown([ref.apiVersion, ref.kind]) || /^(\/\/|[^/?#]*:)/.test(uri)) return;
  const { apiVersion = "", kind = "", name = "", namespace = "namespace" } = ref;
  const isAmong = (kinds: Record<string, string[]>): boolean =>
    Object.entries(kinds).some(([group, all]) => group === groupOf({ apiVersion }) && all.includes(kind));
  const hasPath = isAmong(WITH_FIXED_PATH);
  if (!hasPath && !isAmong(WITHOUT_PATH)) return;

  const { pathname, search } = new URL(uri, `http://host/${hasPath ? `${namespace}/${name}` : ""}`);
  const [, , nameInPath] = /^\/([^/]+)\/([^/]+)\/?$/.exec(pathname) ?? [];
  const namesTheObject = nameInPath !== undefined && (nameInPath === name || isUnknown(name));
  if (hasPath ? namesTheObject && !search : namesTheObject || pathname === "/") return;
  const cause = hasPath
    ? `this changes the path in the address of the ${kind}, by which Eventing finds that ${kind}`
    : `a ${kind} takes no event at a path`;
  const fix = `Remove uri. To tell events apart, give them an attribute, and filter by that.`;
  yield problem("undeliverable", { path: pathTo(path, "uri"), cause, fix });
}
