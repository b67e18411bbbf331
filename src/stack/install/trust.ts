// Makes Eventing trust the CA behind Serving's cluster-local TLS. With that TLS, Services have https addresses, and
// Eventing delivers no event to an address that it does not trust.
import * as pulumi from "@pulumi/pulumi";
import { isWaived } from "../../core/judge";
import { poll } from "../../core/poll";
import { UNKNOWN } from "../../core/unknown";
import { MANAGED } from "../../engine/register";
import { hasId } from "../../pulumi/resources";
import { readIssuedCas } from "../cluster/certificates";
import { CERT_MANAGER_API, useToTrust } from "../model/certificates";
import { partOf } from "../plan";
import { unknownCa } from "../plan/live/tls";
import { UNTIL_ISSUED } from "./issuer";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

const NAME = "knative-stack-serving-ca";

/** Eventing trusts the certificates in each ConfigMap of its namespace that has this label. */
const TRUST_BUNDLE = { "networking.knative.dev/trust-bundle": "true" };

/** cert-manager asks the issuer for a changed Certificate within moments. */
const REQUEST_MS = 30_000;

/**
 * An issuer keeps its CA in a Secret, or outside the cluster. But it also names the CA in its answer to each request,
 * so we ask for a certificate only to learn the CA. `dependsOn` has the issuer and Eventing's namespace.
 */
export async function registerTrustBundle(
  update: StackUpdate,
  dependsOn: pulumi.Resource[],
): Promise<pulumi.Resource[]> {
  const { plan, cluster, ownerAnnotations, report } = update;
  const issuer = useToTrust(plan.parts)?.issuer;
  if (!issuer || isWaived(plan.waivers, "unknown-ca", "serving.tls.clusterLocal")) return [];
  const { namespace } = partOf(plan, "eventing");
  const metadata = { name: NAME, namespace };
  const annotations = { ...MANAGED, ...ownerAnnotations };
  const spec = update.input(({ parts }) => ({
    secretName: NAME,
    dnsNames: [`${NAME}.${namespace}.svc`],
    privateKey: { algorithm: "ECDSA", size: 256 },
    issuerRef: { kind: "ClusterIssuer", name: useToTrust(parts)?.issuer },
    // The previous issuer's answer stays, so that Services are trusted until they have their new certificates.
    revisionHistoryLimit: 2,
  }));
  const certificate = registerObject(update, {
    child: { role: "trust", part: "serving", subject: "trust" },
    dependsOn,
    transient: true,
    object: {
      apiVersion: CERT_MANAGER_API,
      kind: "Certificate",
      metadata: { ...metadata, annotations: { ...annotations, ...UNTIL_ISSUED } },
      spec,
    },
  });

  const preview = pulumi.runtime.isDryRun();
  const client = (await hasId(certificate)) ? cluster?.client : undefined;
  const polling = { until: (cas: string[] | undefined) => cas !== undefined, timeoutMs: preview ? 0 : REQUEST_MS };
  const cas = client && (await poll(() => readIssuedCas(client, metadata, issuer), polling).catch(report.unreadable));
  // A preview does not wait for the issuer's answer, so there only an answer without a CA is a fault.
  const lacksCa = preview ? cas?.length === 0 : !cas?.length;
  if (client && lacksCa) report.problems([unknownCa(`the ClusterIssuer ${issuer} does not name its CA`)]);
  const text = cas?.join("") ?? (preview ? UNKNOWN : "");
  const bundle = registerObject(update, {
    child: { role: "trust", part: "serving", subject: "bundle" },
    dependsOn: [certificate],
    transient: true,
    object: {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { ...metadata, labels: TRUST_BUNDLE, annotations },
      data: update.input(() => ({ "ca.crt": text })),
    },
    // Where the cluster is not read, the bundle stays as it is.
    options: cluster ? undefined : { ignoreChanges: ["data"] },
  });
  return [certificate, bundle];
}
