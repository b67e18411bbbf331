// The Subscriptions that Eventing derives from a Trigger or a Parallel, and how a patch brings one up to date.
import { at, type Data, pick, sameData } from "../../../core/data";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { type Derived, rewriting } from "../../shared/derived";
import type { LiveApp } from "../../shared/readiness";
import type { SubscriptionSpec } from "../../shared/specs";
import { withNamespaces } from "../../shared/stored";

export type Subscription = LiveApp<SubscriptionSpec>;

const SUBSCRIPTION_TYPE = { apiVersion: "messaging.knative.dev/v1", kind: "Subscription" };

/** Those that are being deleted are left out. */
export async function listSubscriptions(
  client: ClusterClient,
  namespace?: string,
  selector?: string,
): Promise<Subscription[]> {
  const query = selector ? `?labelSelector=${encodeURIComponent(selector)}` : "";
  const all = await client.list<Subscription>(
    apiPath(SUBSCRIPTION_TYPE.apiVersion, "subscriptions", namespace) + query,
  );
  return all.filter(({ metadata }) => !metadata.deletionTimestamp);
}

/** Compares the fields that `wanted` has keys for. The Subscription is patched in place, so it delivers all the while. */
export function compareSubscription(live: Subscription, wanted: SubscriptionSpec): Derived {
  // The webhook fills in the namespace of a reference that has none.
  const asStored = (spec: Data): Data => withNamespaces(spec, String(live.metadata.namespace)) as Data;
  const actual = asStored(pick<Data, string>(live.spec ?? {}, Object.keys(wanted)));
  const expected = asStored(wanted);
  const outdated = Object.keys(wanted).find((field) => !sameData(actual[field], expected[field]));
  const repair = rewriting(actual, expected, {
    otherValue: harmlessValue,
    plainFieldsOf: (field) => plainFieldsOf(live, field),
  }).map((spec) => ({ spec }));
  return { type: SUBSCRIPTION_TYPE, live, outdated, repair };
}

/** For each field that takes only certain values, two that do no harm for a moment. */
const HARMLESS: Record<string, [string, string]> = {
  backoffPolicy: ["linear", "exponential"],
  backoffDelay: ["PT1S", "PT2S"],
  retryAfterMax: ["PT1S", "PT2S"],
  timeout: ["PT1H", "PT2H"],
  format: ["binary", "json"],
  // An empty text means the same as the absent field.
  audience: ["", "none"],
  namespace: ["", "none"],
};

/** Another value for a field that is about to be removed, which the webhook admits and which sends no event elsewhere. */
function harmlessValue(field: string, value: unknown): unknown {
  if (typeof value === "number") return value + 1;
  // A URL's fragment is never sent.
  if (field === "uri") return String(value).includes("#") ? `${value}x` : `${value}#x`;
  if (field === "CACerts") return `${value}\n`;
  // All that is left is a reference. While Eventing cannot resolve one, the channel keeps the Subscription as it was.
  return HARMLESS[field]?.find((each) => each !== value) ?? `${value}x`;
}

/** A destination keeps the address that Eventing has resolved it to. */
function plainFieldsOf({ spec, status }: Subscription, field: string): Data {
  if (field === "delivery") return { retry: spec?.delivery?.retry ?? 0 };
  return { uri: at(status, "physicalSubscription", `${field}Uri`) ?? "http://unresolved.invalid" };
}
