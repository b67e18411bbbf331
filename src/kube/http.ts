// HTTP connections, direct or through a proxy, for downloads and for the API server alike.
/* eslint-disable @typescript-eslint/no-require-imports -- Jest runs no `import()` unless it is set up for that. */
import type { ConnectionOptions } from "node:tls";
import type { buildConnector, Dispatcher } from "undici";

const CONNECT_TIMEOUT_MS = 5_000;
const SOCKS_PORT = 1080;

/** The most connections to one server, and so the most requests that it has from us at a time. */
export const MOST_CONNECTIONS = 8;

/** A connection pool for one origin. `undici` is loaded here, as a run with a warm cache and no cluster needs none. */
export async function dispatcherFor(proxy: string, tls: ConnectionOptions = {}): Promise<Dispatcher> {
  const { Agent, buildConnector, ProxyAgent } = require("undici") as typeof import("undici");
  const connect = { ...tls, port: undefined, timeout: CONNECT_TIMEOUT_MS };
  if (!proxy) return new Agent({ connect, connections: MOST_CONNECTIONS });
  // The parser's own message would quote the URL, with its password.
  if (!URL.canParse(proxy) || !/^(https?|socks5h?):/.test(proxy))
    throw new Error("the proxy is not an http, https or socks5 URL");
  return proxy.startsWith("socks")
    ? new Agent({ connect: throughSocks(new URL(proxy), buildConnector(connect)), connections: MOST_CONNECTIONS })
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

interface Exchange {
  headers: Record<string, string | string[] | undefined>;
  timeoutMs: number;
  /** With a body, the request is a POST. */
  body?: string;
}

type Headers = Dispatcher.ResponseData["headers"];

/** One request, with the whole of its answer. */
export async function exchange(
  dispatcher: Dispatcher,
  { origin, pathname, search }: URL,
  { headers, timeoutMs, body }: Exchange,
): Promise<{ statusCode: number; headers: Headers; text: string }> {
  const response = await dispatcher.request({
    origin,
    path: pathname + search,
    method: body === undefined ? "GET" : "POST",
    headers: { ...headers, "user-agent": "knative-stack" },
    body,
    signal: AbortSignal.timeout(timeoutMs),
  });
  return { statusCode: response.statusCode, headers: response.headers, text: await response.body.text() };
}

/** How long a server asks us to wait, in seconds or until a date. It is 0 where the server does not say. */
export function retryAfterMsOf(headers: Headers): number {
  const asked = String(headers["retry-after"]);
  return 1000 * Number(asked) || Date.parse(asked) - Date.now() || 0;
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** A network failure in a few words. */
export function networkReason(error: unknown): string {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return name === "TimeoutError" || /TIMEOUT/.test(String(code)) ? "no answer in time" : message || String(code);
}
