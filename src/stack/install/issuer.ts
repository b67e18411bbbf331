// The ClusterIssuer that Knative uses by default and does not ship: a CA of our own, made through cert-manager.
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { MANAGED } from "../../engine/register";
import { readIssuers } from "../cluster/certificates";
import { CERT_MANAGER_API, DEFAULT_ISSUERS } from "../model/certificates";
import { partOf } from "../plan";
import { makesDefaultIssuer } from "../plan/live/tls";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/** Where the cluster is not read: the namespace of a stock install of cert-manager. */
const USUAL_NAMESPACE = "cert-manager";

/** The shorter `condition=Ready` warns for as long as an object has no conditions. */
export const UNTIL_ISSUED = { "pulumi.com/waitFor": "jsonpath={.status.conditions[?@.type=='Ready'].status}=True" };

/** Ten years: cert-manager does not issue the certificates under a CA again when the CA is renewed. */
const CA_LIFETIME = "87600h";

/**
 * Call it late, as the user's program may make a ClusterIssuer of the default name meanwhile. That issuer is then used.
 */
export async function registerDefaultIssuer(update: StackUpdate, part: Part): Promise<pulumi.Resource[]> {
  const { plan, cluster, ownerAnnotations } = update;
  const planned = partOf(plan, part);
  if (!makesDefaultIssuer(planned, cluster?.facts.issuers ?? [])) return [];
  const issuersNow = await (cluster &&
    readIssuers(cluster.client, [DEFAULT_ISSUERS[part]]).catch(update.report.unreadable));
  if (issuersNow && !makesDefaultIssuer(planned, issuersNow)) return [];

  const annotations = { ...MANAGED, ...ownerAnnotations, ...UNTIL_ISSUED };
  const chain: pulumi.Resource[] = [];
  const add = (subject: string, kind: string, metadata: { name: string; namespace?: string }, spec: object): void => {
    const object = { apiVersion: CERT_MANAGER_API, kind, metadata: { ...metadata, annotations }, spec };
    const dependsOn = [...chain];
    chain.push(
      registerObject(update, { child: { role: "issuer", part, subject }, object, dependsOn, transient: true }),
    );
  };

  // A self-signed issuer signs the CA's certificate, and the default issuer signs with that CA.
  const root = `knative-stack-${part}-root`;
  const ca = `knative-stack-${part}-ca`;
  add("root", "ClusterIssuer", { name: root }, { selfSigned: {} });
  const namespace = cluster?.facts.certManagerNamespace ?? USUAL_NAMESPACE;
  const privateKey = { algorithm: "ECDSA", size: 256, rotationPolicy: "Never" };
  const issuerRef = { kind: "ClusterIssuer", name: root };
  const certificate = { isCA: true, commonName: ca, secretName: ca, duration: CA_LIFETIME, privateKey, issuerRef };
  add("ca", "Certificate", { name: ca, namespace }, certificate);
  add("default", "ClusterIssuer", { name: DEFAULT_ISSUERS[part] }, { ca: { secretName: ca } });
  return chain;
}
