// The YAML in which Eventing takes the defaults of Brokers and Channels.
import { quote } from "../../../core/text";
import { Flaw, type Kind, refused, risky } from "../section";
import { fields, mapOf, type Shape, yaml } from "../yaml";

export const ISO_DURATION = /^[+-]?P(?=T?[\d.])([\d.,]+[YMWD])*(T([\d.,]+[HMS])+)?$/;

const REFERENCE: Record<string, Shape> = {
  apiVersion: "string",
  kind: "string",
  name: "string",
  namespace: "string",
  group: "string",
  address: "string",
};

const BROKER: Record<string, Shape> = {
  ...REFERENCE,
  delivery: fields({
    deadLetterSink: fields({ ref: fields(REFERENCE), uri: "string", CACerts: "string", audience: "string" }),
    retry: "int32",
    timeout: "string",
    backoffPolicy: "string",
    backoffDelay: "string",
    retryAfterMax: "string",
    format: "string",
  }),
};

const BROKER_DEFAULT = fields({
  ...BROKER,
  brokerClass: "string",
  brokerClasses: mapOf(fields(BROKER)),
  disallowDifferentNamespaceConfig: "boolean",
});

const CHANNEL = fields({ apiVersion: "string", kind: "string", spec: "any" });

export interface Retries {
  retry?: number;
  backoffPolicy?: string;
  backoffDelay?: string;
}

export const BUILT_IN_BROKER_CLASS = "MTChannelBasedBroker";

/** What the shipped `default-br-config` gives a Broker that has no `delivery`. */
export const SHIPPED_RETRIES: Retries = { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.2S" };

interface BrokerDefault {
  brokerClass?: string;
  brokerClasses?: Record<string, BrokerDefault | undefined>;
  name?: string;
  delivery?: Retries;
}

interface Defaults<Entry> {
  clusterDefault?: Entry;
  namespaceDefaults?: Record<string, Entry | undefined>;
}

function entriesOf<Entry>({ clusterDefault, namespaceDefaults = {} }: Defaults<Entry> = {}): Entry[] {
  return [clusterDefault, ...Object.values(namespaceDefaults)].filter((entry) => entry !== undefined);
}

function deliveryFlaw({ delivery = {} }: BrokerDefault): Flaw | undefined {
  const { retry = 0, backoffPolicy = "linear", backoffDelay = "PT0S" } = delivery;
  const wrong = (what: string, fix: string): Flaw => risky(`it then refuses each Broker that gets ${what}`, fix);
  if (retry < 0) return wrong("a retry below zero", "Use 0 or more.");
  if (!["linear", "exponential"].includes(backoffPolicy))
    return wrong(`the backoffPolicy ${quote(backoffPolicy)}`, 'Use "linear" or "exponential".');
  if (ISO_DURATION.test(backoffDelay)) return undefined;
  return wrong(`the backoffDelay ${quote(backoffDelay)}`, 'Use an ISO 8601 duration, such as "PT0.2S".');
}

function channelFlaw({ apiVersion, kind }: { apiVersion?: string; kind?: string } = {}): Flaw | undefined {
  return apiVersion && kind ? undefined : risky("no Channel can be made without an apiVersion and a kind");
}

function required<Value>(base: Kind<Value>): Kind<Value> {
  return { ...base, read: (text, reading) => (text === "" ? refused("it is empty") : base.read(text, reading)) };
}

export const brokerDefaults = required(
  yaml<Defaults<BrokerDefault> | undefined>(
    "an object with a clusterDefault, and optionally namespaceDefaults",
    fields({ clusterDefault: BROKER_DEFAULT, namespaceDefaults: mapOf(BROKER_DEFAULT) }),
    (defaults) => entriesOf(defaults).map(deliveryFlaw).find(Boolean),
  ),
);

/** The classes that `default-br-config` names, for the cluster and for namespaces. None where it has a flaw. */
export function brokerClassesIn(text: string): string[] {
  const defaults = brokerDefaults.read(text, { key: "", minor: 0 });
  return defaults instanceof Flaw ? [] : entriesOf(defaults).flatMap(({ brokerClass }) => brokerClass || []);
}

/** The delivery that Eventing's webhook gives a Broker without one. An empty text stands for the shipped defaults. */
export function defaultDeliveryIn(text: string, namespace: string, given: string | undefined): Retries {
  const defaults = brokerDefaults.read(text, { key: "", minor: 0 });
  if (defaults instanceof Flaw) return SHIPPED_RETRIES;
  const own = defaults?.namespaceDefaults?.[namespace];
  const cluster = defaults?.clusterDefault;
  const brokerClass = given || own?.brokerClass || "";
  const isOwnDefault = own?.brokerClass === brokerClass && (own.name ?? own.delivery) !== undefined;
  const ofNamespace = own?.brokerClasses?.[brokerClass] ?? (isOwnDefault ? own : undefined);
  return (ofNamespace ?? cluster?.brokerClasses?.[brokerClass] ?? cluster)?.delivery ?? {};
}

export const channelTemplate = required(
  yaml("an object with the apiVersion and kind of a Channel", CHANNEL, channelFlaw),
);

export const channelDefaults = required(
  yaml<Defaults<object> | undefined>(
    "an object whose clusterDefault has the apiVersion and kind of a Channel",
    fields({ clusterDefault: CHANNEL, namespaceDefaults: mapOf(CHANNEL) }),
    (defaults) => entriesOf(defaults).map(channelFlaw).find(Boolean),
  ),
);
