// The record of a Broker.
import type * as pulumi from "@pulumi/pulumi";
import { type Data, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../args";
import { delivery, type DeliveryArgs, renderDelivery } from "../delivery";
import { defineKind } from "../kind";
import { EVENTING_FAULTS, pending } from "../readiness";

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
  providerFrom: ["delivery.deadLetter"],
  readiness: {
    faults: EVENTING_FAULTS,
    whyUnobserved: async ({ ref }) =>
      pending(`Broker ${ref.name}`, "no controller of its class has seen this change yet"),
  },
  render: ({ brokerClass, ...settings }) => ({
    annotations: brokerClass === undefined ? undefined : { "eventing.knative.dev/broker.class": brokerClass },
    spec: overlay<Data>(tidy({ delivery: renderDelivery(settings.delivery) }), settings.spec),
  }),
  addressable: true,
  outputs: {
    url: {
      read: ({ address }) => address?.url,
      mock: ({ name, namespace }) => `http://broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`,
    },
  },
});
