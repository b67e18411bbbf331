// How net-kourier reads its ConfigMaps.
import {
  boolean,
  commaSeparated,
  duration,
  exactly,
  kind,
  matching,
  number,
  orEmpty,
  text,
  tolerated,
  whole,
} from "../../catalog/config/kinds";
import { isIpAddress } from "../../catalog/config/kubernetes";
import { type Key, key, type Sections, UNSET } from "../../catalog/config/section";
import { yaml } from "../../catalog/config/yaml";
import { accessLogTemplate, cipherSuite } from "./envoy-values";

const HOST = String.raw`(\[[^\]]*\]|[^\s:/[\]]*)`;
const hostAndPort = kind('"host:port"', (value) =>
  Number(new RegExp(`^${HOST}:(\\d+)$`).exec(value)?.[2]) <= 65535 ? value : undefined,
);
const urlWithPort = matching(
  'a URL with a port, such as "http://collector.observability:4317"',
  new RegExp(`^([a-zA-Z][\\w+.-]*:)?//([^/]*@)?${HOST}:\\d+([/?#].*)?$`),
);
const addressAndPath = matching('"host:port/path", with no scheme', new RegExp(`^${HOST}:\\d+([/?].*)?$`));
const address = kind("an IP address", (value) => (isIpAddress(value) ? value : undefined));

const AUTHZ: Partial<Key> = { onlyWith: "extauthz-host" };
const TRACING: Partial<Key> = { onlyWith: "tracing-endpoint" };

export const KOURIER_SECTIONS: Sections = {
  kourier: {
    about: "Kourier's gateway.",
    keys: {
      "enable-service-access-logging": key(boolean, "true", "Whether the gateway logs each request."),
      "service-access-log-template": key(accessLogTemplate, "", "One line of that log. Left empty, it is Envoy's own."),
      "enable-proxy-protocol": key(
        boolean,
        "false",
        "Whether the gateway expects the PROXY protocol from the load balancer.",
      ),
      "use-remote-address": key(boolean, "false", "Whether the address of the connection counts as the client's."),
      "trusted-hops-count": key(whole("uint32"), "0", "How many proxies in `X-Forwarded-For` are trusted."),
      "stream-idle-timeout": key(
        duration(),
        "0s",
        "How long a request may go without a byte. With 0s there is no bound.",
      ),
      "disable-envoy-server-header": key(
        boolean,
        "false",
        "Whether the gateway leaves the `Server` header as the app set it.",
      ),
      "listen-ip-addresses": key(commaSeparated(address), "0.0.0.0", "The addresses on which the gateway listens.", {
        undocumented: { from: 21 },
      }),
      "cipher-suites": key(commaSeparated(cipherSuite), "", "The cipher suites of the gateway."),
      "enable-cryptomb": key(boolean, "false", "Whether TLS handshakes use Envoy's CryptoMB."),
      "cluster-cert-secret": key(
        text("the name of a Secret"),
        "",
        "One certificate for all addresses inside the cluster.",
      ),
      "certs-secret-name": key(
        text("the name of a Secret"),
        "",
        "One certificate for all public addresses. `serving.tls.external.secret` sets it.",
      ),
      "certs-secret-namespace": key(text("the name of a namespace"), "", "The namespace of that Secret."),

      "extauthz-host": key(orEmpty(hostAndPort), "", "The service that the gateway asks whether a request may pass."),
      "extauthz-protocol": key(exactly("grpc", "http", "https"), UNSET, "How that service is asked.", AUTHZ),
      "extauthz-failure-mode-allow": key(boolean, "false", "Whether requests pass while that service is down.", AUTHZ),
      "extauthz-max-request-body-bytes": key(
        whole("uint32"),
        "8192",
        "How much of a request's body that service gets.",
        AUTHZ,
      ),
      "extauthz-timeout": key(whole("int64"), "2000", "How many milliseconds that service may take.", AUTHZ),
      "extauthz-path-prefix": key(
        text("a path"),
        "",
        "What is put before the path when that service is asked over HTTP.",
        AUTHZ,
      ),
      "extauthz-pack-as-bytes": key(boolean, "false", "Whether the body is sent as bytes and not as text.", {
        ...AUTHZ,
        undocumented: { from: 19 },
      }),
      "extauthz-pack-as-byte": key(
        tolerated(exactly("false"), "ignored", 'the key that it reads is "extauthz-pack-as-bytes"'),
        "false",
        "A misspelling of `extauthz-pack-as-bytes` in Kourier's example.",
      ),

      "tracing-endpoint": key(orEmpty(urlWithPort), "", "Where the gateway sends its traces."),
      "tracing-protocol": key(orEmpty(exactly("grpc", "http/protobuf")), "grpc", "How it sends them.", TRACING),
      "tracing-sampling-rate": key(
        orEmpty(number({ min: 0, max: 1 })),
        "1.0",
        "The share of requests that it traces.",
        TRACING,
      ),
      "tracing-service-name": key(text(), "kourier-knative", "The gateway's name in traces.", TRACING),
      "tracing-collector-full-endpoint": key(
        orEmpty(addressAndPath),
        "",
        "Where the gateway sends its traces to Zipkin.",
        { undocumented: { until: 20 }, replacedBy: "tracing-endpoint" },
      ),
    },
    rules: [
      {
        keys: ["extauthz-host", "extauthz-protocol"],
        says: "an authorization service needs its protocol",
        holds: (host: string | undefined, protocol: string | undefined) => !host || protocol !== undefined,
      },
      {
        keys: ["extauthz-pack-as-bytes", "extauthz-protocol"],
        says: "only gRPC can carry the body as bytes",
        holds: (asBytes: boolean, protocol: string | undefined) => !asBytes || !protocol?.startsWith("http"),
      },
    ],
  },
  "kourier-bootstrap": {
    about: "What Envoy starts with in Kourier's gateway.",
    keys: {
      "envoy-bootstrap.yaml": key(
        yaml("an Envoy bootstrap", { map: "any" }),
        UNSET,
        "The whole bootstrap. Left out, it is the one for Serving's namespace.",
      ),
    },
  },
};
