// HTTP connections that honour the proxy variables, for downloads and for the API server alike.
import { BlockList, isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import type { Dispatcher } from "undici";

const CONNECT_TIMEOUT_MS = 5_000;

/** A connection pool for one origin. `undici` is loaded here, as a run with a warm cache and no cluster needs none. */
export async function dispatcherFor(url: URL, tls: ConnectionOptions = {}, proxy = proxyFor(url)): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import("undici");
  const connect = { ...tls, port: undefined, timeout: CONNECT_TIMEOUT_MS };
  return proxy ? new ProxyAgent({ uri: proxy, requestTls: connect }) : new Agent({ connect, connections: 8 });
}

function proxyFor(url: URL): string {
  // Kubernetes users list their networks in NO_PROXY, which Go programs understand and the library does not.
  const direct = new BlockList();
  for (const entry of (process.env.no_proxy ?? process.env.NO_PROXY ?? "").split(/[,\s]+/)) {
    const [, network = "", bits] = /^([\d.]+)\/(\d|[12]\d|3[0-2])$/.exec(entry) ?? [];
    if (isIP(network)) direct.addSubnet(network, Number(bits));
  }
  return direct.check(url.hostname) ? "" : getProxyForUrl(url.href);
}

/** The same, but never through a proxy to this machine, as Kubernetes' own clients have it. */
export function clusterDispatcher(url: URL, tls: ConnectionOptions, proxyUrl?: string): Promise<Dispatcher> {
  const loopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  return dispatcherFor(url, tls, proxyUrl ?? (loopback ? "" : proxyFor(url)));
}

/** A network failure in a few words. */
export function networkReason(error: unknown): string {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return name === "TimeoutError" || /TIMEOUT/.test(String(code)) ? "no answer in time" : message || String(code);
}
