import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { clusterProxy, downloadProxy } from "../../src/kube/proxy";

const PROXY = "http://proxy.test:3128";

beforeEach(() => {
  for (const name of Object.keys(process.env).filter((each) => /proxy$/i.test(each))) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

const under = (env: object, choose = clusterProxy, url = "https://api.corp.test:6443") => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return choose(new URL(url));
};

it.each([
  [{ HTTPS_PROXY: "proxy.test:3128" }, PROXY],
  [{ HTTPS_PROXY: PROXY, https_proxy: "http://other.test" }, PROXY],
  [{ HTTPS_PROXY: "", https_proxy: PROXY }, PROXY],
  [{ HTTPS_PROXY: "socks5://proxy.test" }, "socks5://proxy.test"],
  [{ HTTP_PROXY: PROXY }, ""],
  [{ ALL_PROXY: "socks5://proxy.test" }, ""],
  [{ ALL_PROXY: PROXY, npm_config_proxy: PROXY }, ""],
])("reaches a cluster as Go does under %j", (env, expected) => {
  expect(under(env)).toBe(expected);
});

it.each([
  ["corp.test", "api.corp.test", true],
  ["corp.test", "corp.test", true],
  ["corp.test", "notcorp.test", false],
  [".corp.test", "api.corp.test", true],
  [".corp.test", "corp.test", false],
  ["*.CORP.test", "api.corp.test", true],
  ["a.test, corp.test:6443", "api.corp.test:6443", true],
  ["corp.test:443", "api.corp.test", true],
  ["corp.test:443", "api.corp.test:6443", false],
  ["*", "api.corp.test", true],
  ["192.0.2.0/24", "192.0.2.7:6443", true],
  ["192.0.2.0/24", "198.51.100.7", false],
  ["192.0.2.0/24", "api.corp.test", false],
  ["192.0.2.0/99, 192.0.2.0/", "192.0.2.7", false],
  ["192.0.2.7:6443", "192.0.2.7:6443", true],
  ["2001:db8::/32", "[2001:db8::7]:6443", true],
  ["2001:db8:0::7", "[2001:db8::7]", true],
  ["[2001:db8::7]:443", "[2001:db8::7]:6443", false],
  ["", "127.0.0.1:6443", true],
])("with NO_PROXY=%s goes to %s directly: %s", (NO_PROXY, host, direct) => {
  expect(under({ HTTPS_PROXY: PROXY, NO_PROXY }, clusterProxy, `https://${host}`)).toBe(direct ? "" : PROXY);
});

it.each([
  [{ ALL_PROXY: "socks5://proxy.test" }, ""],
  [{ ALL_PROXY: PROXY }, PROXY],
  [{ npm_config_https_proxy: PROXY }, PROXY],
  [{ HTTPS_PROXY: "proxy.test:3128", NO_PROXY: "corp.test" }, ""],
])("downloads under %j", (env, expected) => {
  expect(under(env, downloadProxy)).toBe(expected);
});
