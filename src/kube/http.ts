// HTTP requests, direct or through a proxy, for downloads and for the API server alike.
/* eslint-disable @typescript-eslint/no-require-imports -- Jest runs no `import()` unless it is set up for that. */
import { Agent, type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { Agent as TlsAgent, request as tlsRequest, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";

const CONNECT_TIMEOUT_MS = 5_000;

/** A pool of connections for one origin. The libraries for proxies are loaded only where there is one. */
export function agentFor(url: URL, proxy: string): Agent {
  const options = { keepAlive: true };
  if (!proxy) return url.protocol === "https:" ? new TlsAgent(options) : new Agent(options);
  // The parser's own message would quote the URL, with its password.
  if (!URL.canParse(proxy) || !/^(https?|socks5h?):/.test(proxy))
    throw new Error("the proxy is not an http, https or socks5 URL");
  if (proxy.startsWith("socks")) {
    const { SocksProxyAgent } = require("socks-proxy-agent") as typeof import("socks-proxy-agent");
    // Go has the proxy resolve the name under either scheme.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), options);
  }
  const { HttpsProxyAgent } = require("https-proxy-agent") as typeof import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, options);
}

export interface HttpRequest {
  agent: Agent;
  tls?: ConnectionOptions;
  headers: OutgoingHttpHeaders;
  /** Left out, it is a GET. */
  method?: "HEAD" | "POST" | "PATCH";
  body?: string | Buffer;
  /** For the whole request, up to the last byte of its answer. */
  timeoutMs: number;
  /** The longest that the server may send nothing. */
  silenceMs?: number;
}

/** Resolves when the head of the answer has come. A URL's own user and password are not sent. */
export function send(
  url: URL,
  { agent, tls, headers, method, body, timeoutMs, silenceMs }: HttpRequest,
): Promise<IncomingMessage> {
  const given = Object.entries({ "user-agent": "knative-stack", ...headers }).filter(
    ([, value]) => value !== undefined,
  );
  // We check the certificate's name ourselves. Through a proxy, Node is not told the host if that is an IP address, and
  // would compare the certificate with the proxy's name.
  const host = tls?.servername || url.hostname.replace(/^\[|\]$/g, "");
  const options: RequestOptions = {
    ...tls,
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    agent,
    method,
    headers: Object.fromEntries(given),
  };
  return new Promise((resolve, reject) => {
    const sent = (url.protocol === "https:" ? tlsRequest : request)(url.origin + url.pathname + url.search, options);
    let answer: IncomingMessage | undefined;
    const fail = (error: Error): void => {
      reject(error);
      (answer ?? sent).destroy(error);
    };
    const timeOut = (): void => fail(new Error("no answer in time"));
    const connecting = setTimeout(timeOut, CONNECT_TIMEOUT_MS).unref();
    const whole = setTimeout(timeOut, timeoutMs).unref();
    if (silenceMs) sent.setTimeout(silenceMs, timeOut);
    sent
      .on("error", reject)
      .on("finish", () => clearTimeout(connecting))
      .on("close", () => [connecting, whole].forEach(clearTimeout))
      // The proxy library would report a proxy's refusal as the server's own answer, and we would take a 404 for
      // "absent".
      .on("proxyConnect", ({ statusCode }) => statusCode === 200 || fail(new Error(`the proxy answered ${statusCode}`)))
      .on("response", (response) => resolve((answer = response)))
      .end(body);
  });
}

/** One request, with the whole of its answer. */
export async function exchange(
  url: URL,
  options: HttpRequest,
): Promise<{ statusCode: number; headers: IncomingHttpHeaders; text: string }> {
  const response = await send(url, options);
  return { statusCode: Number(response.statusCode), headers: response.headers, text: await text(response) };
}

/**
 * How long the header `Retry-After` asks us to wait, which it may say in seconds or as a date. It is 0 without the
 * header.
 */
export function retryAfterMsOf(headers: IncomingHttpHeaders): number {
  const asked = String(headers["retry-after"]);
  return 1000 * Number(asked) || Date.parse(asked) - Date.now() || 0;
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** A network failure in a few words. Where a host has several addresses, the error has only a code. */
export function networkReason(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return message || String(code);
}
