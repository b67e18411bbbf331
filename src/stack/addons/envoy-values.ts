// The values of Kourier's config that only Envoy checks. Kourier logs a refusal and stays ready, and the next pod of its
// gateway never turns ready. The names are those of Envoy 1.37, to which a test holds them.
import { kind } from "../../catalog/config/kinds";
import { type Flaw, refused } from "../../catalog/config/section";
import { nearest, quote } from "../../core/text";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** The commands of an access log that take neither a parameter nor a length. */
const PLAIN = words(`
  ACCESS_LOG_TYPE BYTES_RECEIVED BYTES_RETRANSMITTED BYTES_SENT CONNECTION_ID CONNECTION_TERMINATION_DETAILS
  CUSTOM_FLAGS DOWNSTREAM_DECOMPRESSED_HEADER_BYTES_RECEIVED DOWNSTREAM_DECOMPRESSED_HEADER_BYTES_SENT
  DOWNSTREAM_DIRECT_LOCAL_ADDRESS DOWNSTREAM_DIRECT_LOCAL_ADDRESS_ENDPOINT_ID
  DOWNSTREAM_DIRECT_LOCAL_ADDRESS_WITHOUT_PORT DOWNSTREAM_DIRECT_LOCAL_PORT DOWNSTREAM_DIRECT_REMOTE_ADDRESS
  DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT DOWNSTREAM_DIRECT_REMOTE_PORT DOWNSTREAM_HANDSHAKE_DURATION
  DOWNSTREAM_HEADER_BYTES_RECEIVED DOWNSTREAM_HEADER_BYTES_SENT DOWNSTREAM_LOCAL_ADDRESS
  DOWNSTREAM_LOCAL_ADDRESS_ENDPOINT_ID DOWNSTREAM_LOCAL_ADDRESS_WITHOUT_PORT DOWNSTREAM_LOCAL_DNS_SAN
  DOWNSTREAM_LOCAL_EMAIL_SAN DOWNSTREAM_LOCAL_IP_SAN DOWNSTREAM_LOCAL_OTHERNAME_SAN DOWNSTREAM_LOCAL_PORT
  DOWNSTREAM_LOCAL_SUBJECT DOWNSTREAM_LOCAL_URI_SAN DOWNSTREAM_PEER_CERT DOWNSTREAM_PEER_CHAIN_FINGERPRINTS_1
  DOWNSTREAM_PEER_CHAIN_FINGERPRINTS_256 DOWNSTREAM_PEER_CHAIN_SERIALS DOWNSTREAM_PEER_DNS_SAN
  DOWNSTREAM_PEER_EMAIL_SAN DOWNSTREAM_PEER_FINGERPRINT_1 DOWNSTREAM_PEER_FINGERPRINT_256 DOWNSTREAM_PEER_IP_SAN
  DOWNSTREAM_PEER_ISSUER DOWNSTREAM_PEER_OTHERNAME_SAN DOWNSTREAM_PEER_SERIAL DOWNSTREAM_PEER_SUBJECT
  DOWNSTREAM_PEER_URI_SAN DOWNSTREAM_REMOTE_ADDRESS DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT DOWNSTREAM_REMOTE_PORT
  DOWNSTREAM_TLS_CIPHER DOWNSTREAM_TLS_SESSION_ID DOWNSTREAM_TLS_VERSION DOWNSTREAM_TRANSPORT_FAILURE_REASON
  DOWNSTREAM_WIRE_BYTES_RECEIVED DOWNSTREAM_WIRE_BYTES_SENT DURATION FILTER_CHAIN_NAME GRPC_STATUS_NUMBER HOSTNAME
  LOCAL_REPLY_BODY PACKETS_RETRANSMITTED PROTOCOL REQUEST_DURATION REQUEST_HEADERS_BYTES REQUEST_TX_DURATION
  RESPONSE_CODE RESPONSE_DURATION RESPONSE_FLAGS RESPONSE_FLAGS_LONG RESPONSE_HEADERS_BYTES RESPONSE_TRAILERS_BYTES
  RESPONSE_TX_DURATION ROUNDTRIP_DURATION ROUTE_NAME STREAM_ID TLS_JA3_FINGERPRINT TLS_JA4_FINGERPRINT TRACE_ID
  UNIQUE_ID UPSTREAM_CLUSTER UPSTREAM_CLUSTER_RAW UPSTREAM_CONNECTION_ID UPSTREAM_CONNECTION_POOL_READY_DURATION
  UPSTREAM_DECOMPRESSED_HEADER_BYTES_RECEIVED UPSTREAM_DECOMPRESSED_HEADER_BYTES_SENT UPSTREAM_HEADER_BYTES_RECEIVED
  UPSTREAM_HEADER_BYTES_SENT UPSTREAM_HOST UPSTREAM_HOST_NAME UPSTREAM_HOST_NAME_WITHOUT_PORT UPSTREAM_LOCAL_ADDRESS
  UPSTREAM_LOCAL_ADDRESS_WITHOUT_PORT UPSTREAM_LOCAL_DNS_SAN UPSTREAM_LOCAL_IP_SAN UPSTREAM_LOCAL_PORT
  UPSTREAM_LOCAL_URI_SAN UPSTREAM_PEER_CERT UPSTREAM_PEER_DNS_SAN UPSTREAM_PEER_IP_SAN UPSTREAM_PEER_ISSUER
  UPSTREAM_PEER_SUBJECT UPSTREAM_PEER_URI_SAN UPSTREAM_PROTOCOL UPSTREAM_REMOTE_ADDRESS
  UPSTREAM_REMOTE_ADDRESS_ENDPOINT_ID UPSTREAM_REMOTE_ADDRESS_WITHOUT_PORT UPSTREAM_REMOTE_PORT
  UPSTREAM_REQUEST_ATTEMPT_COUNT UPSTREAM_TLS_CIPHER UPSTREAM_TLS_SESSION_ID UPSTREAM_TLS_VERSION
  UPSTREAM_TRANSPORT_FAILURE_REASON UPSTREAM_WIRE_BYTES_RECEIVED UPSTREAM_WIRE_BYTES_SENT VIRTUAL_CLUSTER_NAME`);

const WITH_PARAMETER = words(`
  CEL CLUSTER_METADATA COALESCE COMMON_DURATION DYNAMIC_METADATA ENVIRONMENT FILTER_STATE METADATA QUERY_PARAM REQ
  REQUEST_HEADER RESP RESPONSE_HEADER RESPONSE_TRAILER TRAILER TYPED_CEL UPSTREAM_FILTER_STATE UPSTREAM_METADATA`);

const MAY_HAVE_PARAMETER = words(`
  DOWNSTREAM_PEER_CERT_V_END DOWNSTREAM_PEER_CERT_V_START EMIT_TIME EMIT_TIME_LOCAL GRPC_STATUS PATH
  REQUESTED_SERVER_NAME RESPONSE_CODE_DETAILS START_TIME START_TIME_LOCAL UPSTREAM_PEER_CERT_V_END
  UPSTREAM_PEER_CERT_V_START`);

/** Those of the last two lists that take no length, with which the others cut their value short. */
const WITHOUT_LENGTH = words(`
  CLUSTER_METADATA COMMON_DURATION DOWNSTREAM_PEER_CERT_V_END DOWNSTREAM_PEER_CERT_V_START EMIT_TIME EMIT_TIME_LOCAL
  GRPC_STATUS REQUESTED_SERVER_NAME RESPONSE_CODE_DETAILS START_TIME START_TIME_LOCAL UPSTREAM_METADATA
  UPSTREAM_PEER_CERT_V_END UPSTREAM_PEER_CERT_V_START`);

export const LOG_COMMANDS = [...PLAIN, ...WITH_PARAMETER, ...MAY_HAVE_PARAMETER];

/** An escaped percent sign, a command, or a percent sign that is neither. */
const PERCENT = /%%|%([A-Z0-9_+]+)(?:\((.*?)\))?(:\d+)?%|%/g;

function commandFlaw([whole, name, parameter, length]: RegExpMatchArray): Flaw | undefined {
  if (whole === "%%") return undefined;
  if (!name)
    return refused(
      "Envoy rejects a % that starts no command",
      "Write a command as %NAME% or %NAME(parameter)%, and a percent sign as %%.",
    );
  if (!LOG_COMMANDS.includes(name)) {
    const guess = nearest(name, LOG_COMMANDS);
    return refused(
      `Envoy has no command ${quote(name)}`,
      guess ? `Did you mean %${guess}%?` : "Use one of its command operators.",
    );
  }
  if (!parameter && WITH_PARAMETER.includes(name))
    return refused(`Envoy's ${name} needs a parameter`, `Write %${name}(...)%.`);
  if (parameter && PLAIN.includes(name)) return refused(`Envoy's ${name} takes no parameter`, `Write %${name}%.`);
  if (length && [...PLAIN, ...WITHOUT_LENGTH].includes(name))
    return refused(`Envoy's ${name} takes no length`, `Remove ${length}.`);
  const hasTwoAlternatives = /^(REQ|RESP|TRAILER)/.test(name) && /\?.*\?/.test(parameter ?? "");
  return hasTwoAlternatives ? refused(`Envoy's ${name} takes only one alternative header`, "Keep one ?.") : undefined;
}

export const accessLogTemplate = kind(
  "an Envoy format string",
  (text) => [...text.matchAll(PERCENT)].map(commandFlaw).find(Boolean) ?? text,
);

export const CIPHER_SUITES = words(`
  ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-ECDSA-AES256-GCM-SHA384 ECDHE-ECDSA-CHACHA20-POLY1305 ECDHE-ECDSA-AES128-SHA
  ECDHE-ECDSA-AES256-SHA ECDHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384 ECDHE-RSA-CHACHA20-POLY1305
  ECDHE-RSA-AES128-SHA ECDHE-RSA-AES256-SHA ECDHE-RSA-AES128-SHA256 AES128-GCM-SHA256 AES256-GCM-SHA384 AES128-SHA AES256-SHA
  DES-CBC3-SHA ECDHE-PSK-CHACHA20-POLY1305 ECDHE-PSK-AES128-CBC-SHA ECDHE-PSK-AES256-CBC-SHA PSK-AES128-CBC-SHA PSK-AES256-CBC-SHA`);

/** Each stands for several suites. */
export const CIPHER_GROUPS = words(`
  ALL DEFAULT HIGH FIPS kRSA kECDHE kEECDH kPSK aRSA aECDSA aPSK RSA ECDSA ECDH ECDHE EECDH PSK 3DES AES AES128 AES256 AESGCM
  CHACHA20 SHA SHA1 SSLv3 TLSv1 TLSv1.2`);

/** Envoy also knows each suite by its name in the standard, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256. */
function fromStandardName(name: string): string {
  const [, exchange, cipher = ""] = /^TLS_(\w+)_WITH_(\w+)$/.exec(name) ?? [];
  if (!exchange) return name;
  const short = cipher.replace("AES_", "AES").replace("POLY1305_SHA256", "POLY1305");
  const spelt = exchange.endsWith("PSK") ? short : short.replace("_CBC", "").replace("3DES_EDE", "DES_CBC3");
  return `${exchange}_${spelt}`.replace(/^RSA_/, "").replaceAll("_", "-");
}

export const cipherSuite = kind("the name of a cipher suite, as Envoy spells it", (text) => {
  // An item may join several, remove some, or list in brackets those that are equally good.
  const names = text.split(/[:|+[\]]/).map((name) => name.replace(/^[!-]/, ""));
  const wrong = names.find((name) => name && ![...CIPHER_SUITES, ...CIPHER_GROUPS].includes(fromStandardName(name)));
  if (!wrong) return text;
  if (/^TLS_(AES|CHACHA)/.test(wrong))
    return refused(
      `${quote(wrong)} is a suite of TLS 1.3, which Envoy rejects here`,
      "Remove it. Those are always on.",
    );
  const guess = nearest(wrong, CIPHER_SUITES);
  return refused(`Envoy has no cipher suite ${quote(wrong)}`, guess && `Did you mean "${guess}"?`);
});
