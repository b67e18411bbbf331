// The run-time shape of the applications' args.
import { z } from "zod";
import { containerFields, type Of } from "../../args/shape";
import { fields, input, inputObject } from "../../args/values";
import * as is from "../../args/values";
import { BackoffPolicy, Visibility } from "../args";
import type * as args from "../args";

const count = input(is.whole(0));

/** It becomes the name of a Kubernetes Service, which must start with a letter. */
export const hostLabel = is.matching(
  `(?=[a-z])${is.LABEL}`,
  "a name of at most 63 lower-case letters, digits and dashes that starts with a letter",
);

const appFields = {
  name: is.plainText,
  namespace: input(is.namespaceName),
  labels: is.labels,
  annotations: is.annotations,
  spec: is.crdObject,
  readyTimeoutSeconds: is.whole(1, 86_400),
  skipChecks: is.plainTexts,
} satisfies Of<args.AppArgs>;

const scale = fields({
  min: count,
  max: count,
  target: input(z.number({ error: "a number of 0.01 or more" }).min(0.01)),
} satisfies Of<args.ScaleArgs>);

const trafficTarget = fields({
  latest: input(is.flag),
  revision: input(is.objectName),
  percent: input(is.whole(0, 100)),
  tag: input(hostLabel),
} satisfies Of<args.TrafficTargetArgs>);

const domain = is.matching(
  `(${is.LABEL}\\.)+${is.LABEL}`,
  "a lower-case host name such as hello.example.com, with no scheme, port or *",
);

export const SERVICE = fields({
  ...appFields,
  image: containerFields.image,
  port: input(is.whole(1, 65535)),
  env: containerFields.env,
  resources: containerFields.resources,
  serviceAccountName: input(is.objectName),
  scale: inputObject(scale),
  containerConcurrency: count,
  timeoutSeconds: input(is.whole(1)),
  visibility: input(z.enum(Visibility)),
  domains: z.array(domain, { error: "a list" }),
  claimDomains: is.flag,
  traffic: is.listOf(inputObject(trafficTarget)),
} satisfies Of<args.KnativeServiceArgs>);

const reference = fields({
  apiVersion: is.text,
  kind: is.text,
  name: is.text,
  namespace: input(is.namespaceName),
} satisfies Of<args.ReferenceArgs>);

const destinationParts = fields({ ref: inputObject(reference), uri: is.text } satisfies Of<args.DestinationArgs>);
const destination = inputObject(z.preprocess((uri) => (typeof uri === "string" ? { uri } : uri), destinationParts));

const AMOUNT = "\\d+([.,]\\d+)?";
const duration = is.matching(
  `P(?!$)(${AMOUNT}[YMWD])*(T(${AMOUNT}[HMS])+)?`,
  'an ISO 8601 duration, such as "PT0.5S" for half a second or "PT2M" for two minutes',
);

const delivery = inputObject(
  fields({
    retry: count,
    backoffPolicy: input(z.enum(BackoffPolicy)),
    backoffDelay: input(duration),
    deadLetter: destination,
  } satisfies Of<args.DeliveryArgs>),
);

export const BROKER = fields({ ...appFields, brokerClass: is.text, delivery } satisfies Of<args.KnativeBrokerArgs>);

export const TRIGGER = fields({
  ...appFields,
  broker: input(is.objectName),
  filter: is.mapOf(is.anyText, is.matching("[a-z][a-z0-9]*", "an attribute's name, of lower-case letters and digits")),
  subscriber: destination,
  delivery,
} satisfies Of<args.KnativeTriggerArgs>);

export type AppSettings = z.output<ReturnType<typeof fields<typeof appFields>>>;
export type ServiceSettings = z.output<typeof SERVICE>;
export type DestinationSettings = z.output<typeof destination>;
export type DeliverySettings = z.output<typeof delivery>;
