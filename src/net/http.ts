// HTTP connections, direct or through a proxy, for downloads and for the API server alike.
/* eslint-disable @typescript-eslint/no-require-imports -- Jest runs no `import()` unless it is set up for that. */
import type { ConnectionOptions } from "node:tls";
import type { buildConnector, Dispatcher } from "undici";

const CONNECT_TIMEOUT_MS = 5_000;
const SOCKS_PORT = 1080;

/** A connection pool for one origin. `undici` is loaded here, as a run with a warm cache and no cluster needs none. */
export async function dispatcherFor(proxy: string, tls: ConnectionOptions = {}): Promise<Dispatcher> {
  const { Agent, buildConnector, ProxyAgent } = require("undici") as typeof import("undici");
  const connect = { ...tls, port: undefined, timeout: CONNECT_TIMEOUT_MS };
  if (!proxy) return new Agent({ connect, connections: 8 });
  // The parser's own message would quote the URL, with its password.
  if (!URL.canParse(proxy) || !/^(https?|socks5h?):/.test(proxy))
    throw new Error("the proxy is not an http, https or socks5 URL");
  return proxy.startsWith("socks")
    ? new Agent({ connect: throughSocks(new URL(proxy), buildConnector(connect)), connections: 8 })
    : new ProxyAgent({ uri: proxy, requestTls: connect });
}

function throughSocks(url: URL, secure: buildConnector.connector): buildConnector.connector {
  const { SocksClient } = require("socks") as typeof import("socks");
  const [userId, password] = [url.username, url.password].map(decodeURIComponent);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const proxy = { type: 5 as const, host, port: Number(url.port || SOCKS_PORT), userId, password };
  return (options, done) => {
    const encrypted = options.protocol === "https:";
    const destination = { host: options.hostname, port: Number(options.port || (encrypted ? 443 : 80)) };
    SocksClient.createConnection({ command: "connect", proxy, destination, timeout: CONNECT_TIMEOUT_MS }).then(
      ({ socket }) => (encrypted ? secure({ ...options, httpSocket: socket }, done) : done(null, socket)),
      (error: Error) => done(error, null),
    );
  };
}

/** A network failure in a few words. */
export function networkReason(error: unknown): string {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return name === "TimeoutError" || /TIMEOUT/.test(String(code)) ? "no answer in time" : message || String(code);
}
