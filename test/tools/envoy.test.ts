// What we write for Envoy, and what we accept of the values that Kourier hands on to it, against Envoy itself.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Flaw } from "../../src/catalog/config/section";
import { bundledVersions, OPERATOR_VERSIONS } from "../../src/catalog/releases";
import { accessLogTemplate, CIPHER_GROUPS, CIPHER_SUITES, LOG_COMMANDS } from "../../src/stack/addons/envoy-values";
import { plan } from "../../src/stack/plan";
import { start } from "../sandbox/processes";
import { tool } from "../sandbox/tools";
import { pinned, scratch, servingSpec } from "../unit/support";

const everyBootstrap = OPERATOR_VERSIONS.flatMap((operator) =>
  bundledVersions(operator, "serving").map((version) => {
    const spec = servingSpec({ version, namespace: "apps" }, { operator: { version: operator } });
    return spec.config["kourier-bootstrap"]["envoy-bootstrap.yaml"] as string;
  }),
);
const bootstraps = [...new Set(everyBootstrap)];

async function validate(text: string) {
  const file = join(scratch(), "bootstrap.yaml");
  writeFileSync(file, text);
  return start(await tool("envoy"), [
    "--mode",
    "validate",
    "--log-level",
    "error",
    "--service-node",
    "a",
    "--service-cluster",
    "a",
    "--config-path",
    file,
  ]).ended;
}

it("accepts each bootstrap that any release gets", async () => {
  expect(bootstraps).toHaveLength(3);
  for (const text of bootstraps) expect(await validate(text)).toMatchObject({ code: 0 });
  expect(await validate(bootstraps[0].replace("connect_timeout", "connect_time"))).toMatchObject({ code: 1 });
});

const typed = (type: string, fields: object) => ({
  name: "a",
  typed_config: { "@type": `type.googleapis.com/envoy.extensions.${type}`, ...fields },
});

const CONFIGS = {
  "service-access-log-template"(inline_string: string) {
    const log = typed("access_loggers.file.v3.FileAccessLog", {
      path: "/dev/null",
      log_format: { text_format_source: { inline_string } },
    });
    const manager = typed("filters.network.http_connection_manager.v3.HttpConnectionManager", {
      stat_prefix: "a",
      route_config: {},
      access_log: [log],
    });
    const address = { socket_address: { address: "127.0.0.1", port_value: 8080 } };
    return { listeners: [{ address, filter_chains: [{ filters: [manager] }] }] };
  },
  "cipher-suites"(text: string) {
    const common_tls_context = { tls_params: { cipher_suites: text.split(",") } };
    return {
      clusters: [
        { name: "a", transport_socket: typed("transport_sockets.tls.v3.UpstreamTlsContext", { common_tls_context }) },
      ],
    };
  },
};

/** The values that one of the two accepts and the other does not. */
async function disagreements(key: keyof typeof CONFIGS, values: string[]) {
  const found: string[] = [];
  for (const value of values) {
    const { code } = await validate(JSON.stringify({ static_resources: CONFIGS[key](value) }));
    const { problems } = plan(pinned({ serving: { config: { kourier: { [key]: value } } } }));
    if ((code === 0) !== (problems.length === 0)) found.push(value);
  }
  return found;
}

it("accepts the access-log templates that Envoy accepts, and no others", async () => {
  const parameters = {
    COMMON_DURATION: "DS_RX_BEG:DS_RX_END:ms",
    METADATA: "DYNAMIC:a",
    COALESCE: '{"operators":["PROTOCOL"]}',
  };
  const shortest = LOG_COMMANDS.map((name) => {
    const isWhole = !(accessLogTemplate.read(`%${name}%`, { key: "", minor: 23 }) instanceof Flaw);
    return isWhole ? `%${name}%` : `%${name}(${parameters[name] ?? "a"})%`;
  });
  const name = fc.constantFrom(
    "PROTOCOL",
    "REQ",
    "RESP",
    "START_TIME",
    "UPSTREAM_METADATA",
    "FILTER_STATE",
    "STATUS",
    "duration",
    "REQ_WITHOUT_QUERY",
  );
  const command = fc.tuple(
    name,
    fc.constantFrom("", "(a)", "(a?b)", "(a", "()"),
    fc.constantFrom("", ":9"),
    fc.constantFrom("%", "%", "% %%", ""),
  );
  const generated = fc.sample(command, { seed: 23, numRuns: 120 }).map((parts) => `[%${parts.join("")}]`);

  expect(
    await disagreements("service-access-log-template", [
      shortest.join(" "),
      "100%",
      "%REQ(a?b?c)%",
      "%START_TIME(%Y-%m)%",
      ...new Set(generated),
    ]),
  ).toEqual([]);
});

it("accepts the cipher suites that Envoy accepts, and no others", async () => {
  const standard = [
    "ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "RSA_WITH_AES_256_CBC_SHA",
    "ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
  ];
  const more = [
    "RSA_WITH_3DES_EDE_CBC_SHA",
    "PSK_WITH_AES_128_CBC_SHA",
    "DHE_RSA_WITH_AES_128_GCM_SHA256",
    "AES_128_GCM_SHA256",
  ];
  const values = [
    ...[CIPHER_SUITES.join(","), ...CIPHER_GROUPS, ...[...standard, ...more].map((name) => `TLS_${name}`)],
    ...["[AES128-SHA|AES256-SHA]", "ECDHE+AESGCM", "ALL:!SHA1", "ALL:!aNULL", "AES128-SHA,", "AES128-SHA AES256-SHA"],
    ...["ECDHE-RSA-AES256-SHA384", "DHE-RSA-AES128-GCM-SHA256", "ecdhe-rsa-aes128-gcm-sha256", "AES128-SHA,AES512-SHA"],
  ];

  expect(await disagreements("cipher-suites", values)).toEqual([]);
});
