// The record of a Broker.
import type * as pulumi from "@pulumi/pulumi";
import { defaultDeliveryIn } from "../../catalog/config/tables/brokers";
import { at, type Data, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { quote } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import { asForbidden } from "../../kube/errors";
import { type AppArgs, appFields } from "../args";
import { delivery, type DeliveryArgs, keepWithoutRetries, renderDelivery, retriesIn, withRetries } from "../delivery";
import { type AppContext, defineKind, type PlannedObject } from "../kind";
import { doubtful, EVENTING_FAULTS } from "../readiness";
import { CLASS_ANNOTATION, deliveryOf, ofBroker, pendingSubscriptions, repairSubscriptions } from "./subscriptions";

/** An address that takes CloudEvents and hands them to its Triggers. */
export interface KnativeBrokerArgs extends AppArgs {
  /**
   * The implementation, such as `MTChannelBasedBroker`. Eventing refuses to change it, and `spec.config`, on a Broker that exists.
   *
   * @default Eventing's default class
   */
  readonly brokerClass?: pulumi.Input<string>;
  /** Retries and the dead-letter sink of each Trigger that has no `delivery` of its own. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

export const BROKER = defineKind({
  className: "KnativeBroker",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Broker",
  plural: "brokers",
  shape: fields({ ...appFields, brokerClass: is.text, delivery } satisfies Of<KnativeBrokerArgs>),
  holdsEvents: true,
  readiness: {
    faults: EVENTING_FAULTS,
    // Only Kafka's probe of its data plane may take minutes, as that reads its config from a mounted ConfigMap.
    doubts: /^(?!ProbeStatus$)/,
    async whyUnobserved({ ref, live }) {
      const detail = `no controller of the class ${quote(live.metadata.annotations?.[CLASS_ANNOTATION])} has seen it`;
      return doubtful(`Broker ${ref.name}`, `${detail}. Check brokerClass, and that its controller runs`);
    },
    beyondReady: (reading) => pendingSubscriptions(ofBroker, reading),
  },
  render: ({ brokerClass, ...settings }) => ({
    annotations: brokerClass === undefined ? undefined : { [CLASS_ANNOTATION]: brokerClass },
    spec: overlay<Data>(tidy({ delivery: renderDelivery(settings.delivery) }), settings.spec),
  }),
  complete: (own, context) => withRetries(own, context.retries ?? retriesIn(defaultDelivery(own, context))),
  passesOn: ({ objects: [own], context }) => ({
    retries: retriesIn(own.spec.delivery ?? defaultDelivery(own, context)),
  }),
  async inspect(inspection) {
    const { brokerDefaults = await readBrokerDefaults(inspection.client) } = inspection.plan.context;
    return keepWithoutRetries(inspection, { brokerDefaults });
  },
  repairs(reading, preview) {
    const whenRemoved = preview && defaultDelivery(preview.objects[0], preview.context);
    return repairSubscriptions(ofBroker, reading, deliveryOf(reading, preview, whenRemoved));
  },
  addressable: true,
  outputs: {
    url: {
      read: ({ address }) => address?.url,
      mock: ({ metadata: { name, namespace } }) =>
        `http://broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`,
    },
  },
});

/** What Eventing gives a Broker without a `delivery`. */
function defaultDelivery({ metadata }: PlannedObject, { brokerDefaults = "" }: AppContext): unknown {
  if (isUnknown(brokerDefaults)) return UNKNOWN;
  return defaultDeliveryIn(brokerDefaults, String(metadata.namespace), metadata.annotations?.[CLASS_ANNOTATION]);
}

/** Empty where they cannot be read, so that the shipped ones count. */
async function readBrokerDefaults(client: ClusterClient): Promise<string> {
  const ref = { apiVersion: "v1", kind: "ConfigMap", namespace: "knative-eventing", name: "config-br-defaults" };
  return String(at(await client.find(ref).catch(asForbidden), "data", "default-br-config") ?? "");
}
