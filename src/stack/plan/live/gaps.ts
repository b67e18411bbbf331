// The edits of a running Serving or Eventing during which requests fail, whatever the order of the writes.
import { type Part, PARTS } from "../../../catalog/types";
import { under } from "../../../core/judge";
import { type Problem, problem } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { effectiveIngressClass, enabledAddons, hasForgottenClass, servingIngress } from "../../addons";
import { lostSenders } from "../../model/authentication";
import { certificateUses, hasInternalTls } from "../../model/certificates";
import type { LiveResource } from "../../model/facts";
import { hasUnknownNetwork, type Spec } from "../../model/spec";
import type { Plan } from "..";
import type { PartPlan } from "../part";
import type { ClusterPlan } from "./cluster-plan";
import { pathOf } from "./tls";

export function gapsOf({ parts }: Plan, resources: LiveResource[], part: Part): Problem[] {
  const planned = parts.find((each) => each.part === part);
  const live = resources.find((each) => each.part === part);
  if (!planned || live?.version === undefined) return [];
  return part === "serving" ? [...addressGap(planned, live), ...tlsGap(planned, live)] : authGap(planned, live);
}

export function checkGaps({ plan, facts }: ClusterPlan): Problem[] {
  return PARTS.flatMap((part) =>
    under("nothing-served", !facts.dependents.some((each) => each.part === part), gapsOf(plan, facts.resources, part)),
  );
}

/** Knative's own sources, Triggers and Subscriptions get tokens by themselves. An app that posts events does not. */
function authGap({ spec }: PartPlan, live: LiveResource): Problem[] {
  const { key, cause } = lostSenders(live.spec, spec) ?? {};
  if (!key || !cause) return [];
  const fix = [
    "1. Have each app that posts events send an OIDC token for the audience of its destination. A SinkBinding mounts one at /oidc/token once the flag is on.",
    '2. Where senders are in other namespaces, set default-authorization-mode to "Allow-All" until EventPolicies admit them.',
    '3. Make this edit, and waive "auth-gap" for one update.',
  ];
  return [problem("auth-gap", { path: pathTo("eventing.config.features", key), cause, fix: fix.join("\n") })];
}

/** An ingress serves only the routes of its class, so the old address answers no more once the class has changed. */
function addressGap({ spec }: PartPlan, { spec: running }: LiveResource): Problem[] {
  const from = effectiveIngressClass(running);
  const to = effectiveIngressClass(spec);
  if (hasUnknownNetwork(spec) || hasUnknown(to) || hasForgottenClass(from, enabledAddons("serving", running)))
    return [];
  const waive =
    'waive "address-change" for one update, and point your DNS record at the new address as soon as it ends.';
  const refuse = (path: string, what: string, fix: string): Problem[] => {
    const cause = `${what}, so requests fail until your DNS record follows`;
    return [problem("address-change", { path, cause, fix })];
  };
  if (from !== to) {
    const fix = [
      "1. Run the new ingress beside the old one, with serving.spec.ingress.<its name>.enabled: true. That gives it its address.",
      "2. Lower the TTL of your DNS record. To try a Service on the new ingress, give it the annotation networking.knative.dev/ingress.class.",
      `3. Make this edit, ${waive}`,
    ];
    return refuse("serving.ingress", "the routes leave the address of the present ingress", fix.join("\n"));
  }
  const [type, ip] = servingIngress(running)?.exposure?.(running) ?? [];
  const [newType, newIp] = servingIngress(spec)?.exposure?.(spec) ?? [];
  const losesAddress = (type === "LoadBalancer" && newType !== type) || (ip && newIp && newIp !== ip);
  if (!losesAddress || hasUnknown([newType, newIp])) return [];
  return refuse(
    "serving.ingress",
    "its load balancer gives up its address",
    `Lower the TTL of your DNS record first. Then ${waive}`,
  );
}

/**
 * The ingress, the activator and each revision's pods all turn TLS on or off by the same config key, and none of them
 * waits for the others.
 */
function tlsGap(planned: PartPlan, live: LiveResource): Problem[] {
  const { spec } = planned;
  if (hasUnknownNetwork(spec)) return [];
  const issuerIn = (each: Spec): string | undefined =>
    certificateUses("serving", each).find(({ purpose }) => purpose === "systemInternal")?.issuer;
  const from = issuerIn(live.spec);
  const to = issuerIn(spec);
  const refuse = (cause: string): Problem[] => {
    const fix =
      'Knative has no way to make this change without a gap. Choose a time when a short outage is acceptable, and waive "tls-gap" for one update.';
    return [problem("tls-gap", { path: pathOf(planned, "systemInternal"), cause, fix })];
  };
  if (hasInternalTls(live.spec) !== hasInternalTls(spec)) {
    return refuse(
      `turning this ${hasInternalTls(spec) ? "on" : "off"} fails requests to every Knative Service until the activator and the Service's own pods have restarted: about 3 s where pods start at once, and longer by as much as yours take`,
    );
  }
  if (!from || !to || from === to) return [];
  return refuse("with another CA, requests to a Knative Service fail until its pods have loaded their new certificate");
}
