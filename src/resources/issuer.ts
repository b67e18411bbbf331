// The ClusterIssuer that Knative uses by default and does not ship: a CA of our own, made through cert-manager.
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { readIssuers } from "../cluster/certificates";
import { componentOf } from "../plan";
import { CERT_MANAGER_API, DEFAULT_ISSUERS } from "../plan/certificates";
import { makesDefaultIssuer } from "../plan/live/tls";
import { MANAGED, registerObject } from "./objects";
import type { Cleared, Scope } from "./scope";

/** Where the cluster is not read: the namespace of a stock install of cert-manager. */
const USUAL_NAMESPACE = "cert-manager";

/** The shorter `condition=Ready` warns for as long as an object has no conditions. */
const READY = "jsonpath={.status.conditions[?@.type=='Ready'].status}=True";

/** Ten years: cert-manager does not issue the certificates under a CA again when that is renewed. */
const CA_LIFETIME = "87600h";

/** Call it as late as can be: the user's program may be making an issuer of that name meanwhile, which is then used. */
export async function registerDefaultIssuer(scope: Scope, cleared: Cleared, part: Part): Promise<pulumi.Resource[]> {
  const { plan, cluster, stamp } = cleared;
  const component = componentOf(plan, part);
  if (!makesDefaultIssuer(component, cluster?.situation.facts.issuers ?? [])) return [];
  // Where this read fails, preflight's answer stands.
  const now = await (cluster && readIssuers(cluster.client, [DEFAULT_ISSUERS[part]]).catch(() => undefined));
  if (now && !makesDefaultIssuer(component, now)) return [];

  const annotations = { ...MANAGED, ...stamp, "pulumi.com/waitFor": READY };
  const chain: pulumi.Resource[] = [];
  const add = (role: string, kind: string, metadata: { name: string; namespace?: string }, spec: object): void => {
    const object = { apiVersion: CERT_MANAGER_API, kind, metadata: { ...metadata, annotations }, spec };
    // The chain comes and goes with a setting, so `protect` must not hold it.
    const options = { protect: false };
    chain.push(
      registerObject(scope, cleared, { part, suffix: `issuer-${role}`, object, dependsOn: [...chain], options }),
    );
  };

  const [root, ca] = [`knative-stack-${part}-root`, `knative-stack-${part}-ca`];
  add("root", "ClusterIssuer", { name: root }, { selfSigned: {} });
  add(
    "ca",
    "Certificate",
    { name: ca, namespace: cluster?.situation.facts.certManagerNamespace ?? USUAL_NAMESPACE },
    {
      isCA: true,
      commonName: ca,
      secretName: ca,
      duration: CA_LIFETIME,
      privateKey: { algorithm: "ECDSA", size: 256, rotationPolicy: "Never" },
      issuerRef: { kind: "ClusterIssuer", name: root },
    },
  );
  add("default", "ClusterIssuer", { name: DEFAULT_ISSUERS[part] }, { ca: { secretName: ca } });
  return chain;
}
