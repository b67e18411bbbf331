// Tells whether a destination that is given as a URL leads to some object, by the addresses that the object has.
import { at, entriesOf, isData } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";

/** A host, with or without a port, that stands for whichever pod looks it up. */
export const LOOPBACK = /^(([\w.-]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?$/i;

export interface DestinationUrl {
  /** It may hold a credential, so no message quotes it. */
  url: string;
  path: string;
  /** What sends to the URL, where that is not the application's main object. */
  user?: string;
}

/** The URLs that a spec sends events to: each destination's `uri` that has no `ref` beside it, and a pod's `K_SINK`. */
export function destinationUrlsIn(value: unknown, path: string): DestinationUrl[] {
  if (Array.isArray(value)) return value.flatMap((entry, index) => destinationUrlsIn(entry, pathTo(path, index)));
  if (!isData(value)) return [];
  const url = value.name === "K_SINK" ? value.value : !value.ref && value.uri;
  const own = typeof url === "string" && !isUnknown(url) ? [{ url, path }] : [];
  const inner = Object.entries(value).filter(([, each]) => typeof each === "object");
  return [...own, ...inner.flatMap(([key, each]) => destinationUrlsIn(each, pathTo(path, key)))];
}

/** The URLs at which an object takes events. A Service of either kind has the host `<name>.<namespace>`, whatever its status says. */
export function addressesOf({ kind, name, namespace }: ObjectRef, status: unknown): string[] {
  const holders = [
    status,
    at(status, "address"),
    ...entriesOf(at(status, "addresses")),
    ...entriesOf(at(status, "traffic")),
  ];
  const urls = holders.map((each) => at(each, "url")).filter((url) => typeof url === "string");
  return kind === "Service" ? [`http://${name}.${namespace}`, ...urls] : urls;
}

/** Whether `url` is the address or lies under it. A host without a dot is taken to be in the sender's `namespace`. */
export function leadsTo(url: string, address: string, namespace: string | undefined): boolean {
  return URL.canParse(url) && URL.canParse(address) && plain(url, namespace).startsWith(plain(address, namespace));
}

/** `https://Web.shop.svc.cluster.local.:8443/a?b` becomes `web.shop/a/`. The cluster's domain may be any. */
function plain(url: string, namespace: string | undefined): string {
  const { hostname, pathname } = new URL(url);
  const host = hostname.replace(/\.$/, "").replace(/^([^.]+\.[^.]+)\.svc(\..*)?$/, "$1");
  return `${host.includes(".") ? host : `${host}.${namespace}`}${pathname.replace(/\/?$/, "/")}`;
}
