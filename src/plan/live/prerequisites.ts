// What must be on the cluster before Knative, and is not ours to install.
import { coerce, lt } from "semver";
import type { Plan } from "..";
import { isUnknown } from "../../args/unknown";
import { minimumKubernetes, minorNumber, minorOf, OPERATOR_VERSIONS } from "../../catalog/releases";
import { certificateUses, DEFAULT_ISSUERS } from "../certificates";
import type { ComponentPlan } from "../component";
import { problem, type Problem } from "../problems";
import { ISTIO_NAMESPACE, LOCAL_GATEWAY } from "../render/ingress";
import { configList } from "../spec";
import type { ClusterFacts } from "./facts";
import { wouldBeDeleted } from "./removal";
import type { Situation } from "./situation";

interface Need {
  path: string;
  /** What `prerequisite:<subject>` waives. */
  subject: string;
  what: string;
  groups?: string[];
  namespace?: string;
  /** The way to do without it. */
  otherwise: string;
}

const INGRESS_NEEDS: Record<string, { what: string; groups: string[] }> = {
  istio: { what: "Istio", groups: ["networking.istio.io", "security.istio.io"] },
  contour: { what: "Contour", groups: ["projectcontour.io"] },
  "gateway-api": { what: "Gateway API", groups: ["gateway.networking.k8s.io"] },
};

/** These sources receive their webhooks in a Knative Service. */
const SOURCES_ON_SERVING = ["github", "gitlab"];

function needsOf(plan: Plan): Need[] {
  const needs = plan.components.flatMap(componentNeeds);
  if (plan.operator && !plan.operator.namespace.create)
    needs.push(ownNamespace("operator", plan.operator.namespace.name));
  if (!plan.operator && plan.components.length > 0) {
    const operator = { subject: "operator", what: "the Knative Operator", groups: ["operator.knative.dev"] };
    needs.push({ ...operator, path: "operator.enabled", otherwise: "set operator.enabled to true" });
  }
  return needs;
}

function ownNamespace(part: string, namespace: string): Need {
  const otherwise = `set ${part}.createNamespace to true`;
  return { path: `${part}.namespace`, subject: namespace, what: `the namespace ${namespace}`, namespace, otherwise };
}

function componentNeeds(component: ComponentPlan): Need[] {
  const { part, spec, target, namespace } = component;
  const needs = namespace.create ? [] : [ownNamespace(part, namespace.name)];
  for (const subject of target.plugins) {
    const ingress = INGRESS_NEEDS[subject];
    if (ingress)
      needs.push({ ...ingress, path: "serving.ingress", subject, otherwise: 'use "kourier", which needs nothing' });
  }
  if (target.plugins.includes("rabbitmq")) {
    const what = "RabbitMQ's Messaging Topology Operator";
    const path = "eventing.sources.rabbitmq";
    needs.push({ path, subject: "rabbitmq", what, groups: ["rabbitmq.com"], otherwise: "turn this source off" });
  }
  const gateway = target.plugins.includes("istio") ? localGatewayNamespace(component) : undefined;
  if (gateway && gateway !== namespace.name && !isUnknown(gateway)) {
    const what = `Istio's namespace ${gateway}`;
    needs.push({
      path: "serving.istio.namespace",
      subject: "istio",
      what,
      namespace: gateway,
      otherwise: "name the one that Istio runs in",
    });
  }
  if (certificateUses(part, spec).length > 0) {
    const path = part === "serving" ? "serving.tls" : "eventing.config.features.transport-encryption";
    needs.push({
      path,
      subject: "cert-manager",
      what: part === "serving" ? "cert-manager" : `cert-manager for the ClusterIssuer ${DEFAULT_ISSUERS[part]}`,
      groups: ["cert-manager.io"],
      otherwise: "remove this setting",
    });
  }
  return needs;
}

/** Where the Operator puts the Service of Istio's local gateway. */
function localGatewayNamespace({ spec, namespace }: ComponentPlan): string | undefined {
  const config = spec.config?.istio ?? {};
  if ([spec, spec.config, config, ...Object.keys(config), ...Object.values(config)].some(isUnknown)) return undefined;
  const listedIn = configList(config["local-gateways"]).find(({ name }) => name === LOCAL_GATEWAY)?.namespace;
  const keyed = config[`local-gateway.${namespace.name}.${LOCAL_GATEWAY}`]?.split(".")[1];
  return String(listedIn ?? keyed ?? ISTIO_NAMESPACE);
}

/** The namespaces that the plan creates or needs. */
export function namespacesOf(plan: Plan): string[] {
  const own = plan.parts.map(({ namespace }) => namespace.name);
  return [...new Set([...own, ...needsOf(plan).flatMap(({ namespace }) => namespace ?? [])])];
}

export function checkPrerequisites(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const unmet = needsOf(plan).flatMap((need) => {
    const group = need.groups?.find((name) => !facts.apiGroups.includes(name));
    if (!group && (!need.namespace || facts.namespaces.some(({ name }) => name === need.namespace))) return [];
    return [refusal(need, `is not on the cluster${group ? ` (no API group ${group})` : ""}`)];
  });
  return [...unmet, ...checkServingForSources(situation)];
}

function refusal({ path, subject, what, otherwise }: Need, lack: string): Problem {
  const fix = `Set it up first, or ${otherwise}. If this program creates it, name that resource in the component's dependsOn.`;
  return problem("prerequisite", path, `this needs ${what}, which ${lack}`, fix, subject);
}

/** Serving's API group says nothing here, as its CRDs stay after it is removed. */
function checkServingForSources(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const staying = facts.resources.filter((live) => !wouldBeDeleted(live, situation));
  if ([...plan.components, ...staying, ...facts.unmanaged].some(({ part }) => part === "serving")) return [];
  const sources = plan.components.flatMap(({ target }) => target.plugins);
  return sources
    .filter((source) => SOURCES_ON_SERVING.includes(source))
    .map((subject) => {
      const need = {
        path: `eventing.sources.${subject}`,
        subject,
        what: "Serving",
        otherwise: "set serving.enabled to true",
      };
      return refusal(need, "would not run on the cluster after this update");
    });
}

export function checkKubernetesVersion(plan: Plan, { kubernetesVersion }: ClusterFacts): Problem[] {
  // Our Operator is never older than what it installs.
  const [newest] = (
    plan.operator ? [plan.operator.version] : plan.components.flatMap(({ target }) => target.version ?? [])
  ).sort((a, b) => minorNumber(b) - minorNumber(a));
  const minimum = newest && minimumKubernetes(newest);
  const actual = coerce(kubernetesVersion);
  if (!newest || !minimum || !actual || !lt(actual, minimum)) return [];
  const fitting = OPERATOR_VERSIONS.findLast((version) => !lt(actual, minimumKubernetes(version) ?? minimum));
  const cause = `Knative ${minorOf(newest)} needs Kubernetes ${minorOf(minimum)}, and its pods would exit on this cluster's ${actual.version}`;
  const older = fitting ? `, or use version "${minorOf(fitting)}"` : "";
  const fix = `Upgrade Kubernetes${older}. To run it unsupported, add "kubernetes-version" to skipChecks.`;
  return [problem("kubernetes-version", "version", cause, fix)];
}
