// Envoy's own configuration, which is no Kubernetes object. It is only written out as YAML, so it has no type here.
import type { EnvoyAddresses } from "../../catalog/types";
import type { Data } from "../../core/data";

const TYPE = "type.googleapis.com/envoy.extensions";
const HTTP_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";

// Kourier's controller routes the gateway's probes to a cluster of this name, and knows the node by this id.
const ADMIN_CLUSTER = "service_stats";
const NODE = { id: "3scale-kourier-gateway", cluster: "kourier-knative" };
const CONTROLLER_CLUSTER = "xds_cluster";
const CONTROLLER_PORT = 18000;
const STATS_PORT = 9000;

/**
 * The start-up configuration of Kourier's gateway, for a controller in any namespace. The shipped one
 * names `knative-serving`, and an Operator before 1.24 does not rewrite it.
 */
export function envoyBootstrap(namespace: string, { statsAddress, admin }: EnvoyAddresses): Data {
  const adminAddress = typeof admin === "number" ? socket("127.0.0.1", admin) : { pipe: { path: admin } };
  const fromController = { resource_api_version: "V3", ads: {} };
  const keepalive = { connection_keepalive: { interval: "30s", timeout: "5s" } };
  return {
    node: NODE,
    admin: { address: adminAddress },
    dynamic_resources: {
      ads_config: {
        api_type: "GRPC",
        transport_api_version: "V3",
        rate_limit_settings: {},
        grpc_services: [{ envoy_grpc: { cluster_name: CONTROLLER_CLUSTER } }],
      },
      cds_config: fromController,
      lds_config: fromController,
    },
    static_resources: {
      listeners: [statsListener(statsAddress)],
      clusters: [
        cluster(ADMIN_CLUSTER, "STATIC", adminAddress),
        {
          ...cluster(CONTROLLER_CLUSTER, "STRICT_DNS", socket(`net-kourier-controller.${namespace}`, CONTROLLER_PORT)),
          typed_extension_protocol_options: {
            [HTTP_OPTIONS]: {
              "@type": `type.googleapis.com/${HTTP_OPTIONS}`,
              explicit_http_config: { http2_protocol_options: keepalive },
            },
          },
        },
      ],
    },
  };
}

function socket(address: string, port: number): Data {
  return { socket_address: { address, port_value: port, ipv4_compat: address === "::" || undefined } };
}

function cluster(name: string, type: string, address: Data): Data {
  const endpoints = [{ lb_endpoints: [{ endpoint: { address } }] }];
  return { name, type, connect_timeout: "1s", load_assignment: { cluster_name: name, endpoints } };
}

/** Opens the read-only pages of Envoy's admin server to metrics scrapers. */
function statsListener(address: string): Data {
  const pages = ["", "ready", "stats", "stats/prometheus", "server_info", "clusters", "listeners", "certs"];
  const routes = pages.map((page) => ({
    match: { path: `/${page}`, headers: [{ name: ":method", string_match: { exact: "GET" } }] },
    route: { cluster: ADMIN_CLUSTER },
  }));
  const manager = {
    "@type": `${TYPE}.filters.network.http_connection_manager.v3.HttpConnectionManager`,
    stat_prefix: "stats_server",
    route_config: { virtual_hosts: [{ name: "admin", domains: ["*"], routes }] },
    http_filters: [
      { name: "envoy.filters.http.router", typed_config: { "@type": `${TYPE}.filters.http.router.v3.Router` } },
    ],
  };
  return {
    name: "stats_listener",
    address: socket(address, STATS_PORT),
    filter_chains: [{ filters: [{ name: "envoy.filters.network.http_connection_manager", typed_config: manager }] }],
  };
}
