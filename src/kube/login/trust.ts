// Which certificate authorities a server's certificate may come from.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type ConnectionOptions, createSecureContext, rootCertificates } from "node:tls";
import type { ClientCertificate } from "./credential";

/** Where Go looks on Linux, unless `SSL_CERT_DIR` says otherwise. Each distribution keeps its bundle in one of the two. */
const SYSTEM_FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** TLS settings that trust `ca` alone, or without one the machine's authorities. */
export function trusting(ca: Buffer | undefined, own: ClientCertificate = {}): ConnectionOptions {
  // Go trusts any certificate that it is given, and OpenSSL by default only a root.
  return {
    secureContext: createSecureContext({ ...own, ca: ca ?? machineAuthorities(), allowPartialTrustChain: true }),
  };
}

/**
 * The authorities that Go finds in files, and those built into Node. Node's make up for the system's on macOS and
 * Windows, where Go asks the operating system.
 */
function machineAuthorities(): string[] {
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  const folders = (SSL_CERT_DIR ? SSL_CERT_DIR.split(delimiter) : SYSTEM_FOLDERS).filter((path) => existsSync(path));
  const inFolders = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...inFolders].flatMap((path) => path || []);
  return [...new Set([...rootCertificates, ...files.flatMap(certificatesIn)])];
}

/** As in Go, a file that cannot be read adds nothing. These folders also hold other folders, and links that lead nowhere. */
function certificatesIn(path: string): string[] {
  try {
    return readFileSync(path, "utf8").match(CERTIFICATE) ?? [];
  } catch {
    return [];
  }
}
