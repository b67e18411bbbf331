// Which proxy the environment names for a URL, by the rules of Go's `httpproxy`, which kubectl and the provider follow.
// Node's libraries for this follow curl instead: in their `NO_PROXY`, `corp.test` does not cover `api.corp.test`, and a
// network such as `10.0.0.0/8` covers nothing.
import { BlockList, isIP } from "node:net";

function variable(name: string): string {
  return process.env[name] || process.env[name.toLowerCase()] || "";
}

/** Empty for a direct connection. Kubernetes' clients never reach this machine through a proxy. */
export function clusterProxy(url: URL): string {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname) ? "" : proxyOf(url, variable(variableFor(url)));
}

/**
 * The proxy for a download. Without `HTTPS_PROXY` or `HTTP_PROXY`, it is the HTTP proxy that npm or `ALL_PROXY` names.
 */
export function downloadProxy(url: URL): string {
  const names = [`NPM_CONFIG_${variableFor(url)}`, "NPM_CONFIG_PROXY", "ALL_PROXY"];
  const others = names.map(variable).filter((proxy) => proxy && !proxy.startsWith("socks"));
  return proxyOf(url, variable(variableFor(url)) || (others[0] ?? ""));
}

function variableFor({ protocol }: URL): string {
  return protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
}

function proxyOf(url: URL, proxy: string): string {
  const exceptions = variable("NO_PROXY")
    .toLowerCase()
    .split(/[,\s]+/)
    .filter(Boolean);
  if (!proxy || exceptions.some((entry) => covers(entry, url))) return "";
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [, bracketed, plain, port] = /^(?:\[(.*)\]|([^:]*)):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const [name = "", bits] = (bracketed ?? plain ?? entry).split("/");
  if (isIP(name)) return isInNetwork(host, name, bits);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInNetwork(host: string, network: string, bits: string | undefined): boolean {
  const family = isIP(network) === 6 ? "ipv6" : "ipv4";
  const most = family === "ipv6" ? 128 : 32;
  const prefix = Number(bits ?? most);
  if (isIP(host) !== isIP(network) || !/^\d+$/.test(bits ?? "0") || prefix > most) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(host, family);
}
