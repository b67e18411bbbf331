// A Broker and a Trigger, from their args.
import { hasUnknown, isUnknown } from "../../args/unknown";
import { objectName } from "../../args/values";
import { type Data, tidy } from "../../model/data";
import { problem, type Problem, type Problems } from "../../model/problems";
import { pathTo } from "../../model/text";
import { readArgs } from "../../plan/settings";
import { type AppPlan, checkRequired, isFaulty, overlay, planApp, type Surroundings } from "./app";
import { BROKER, type DeliverySettings, type DestinationSettings, TRIGGER } from "./shape";

const API_VERSION = "eventing.knative.dev/v1";

export function planBroker(args: unknown, surroundings: Surroundings): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(BROKER, args, problems);
  const { brokerClass, delivery } = settings;
  problems.push(...checkDestination(delivery?.deadLetter, "delivery.deadLetter", problems));
  const broker = {
    apiVersion: API_VERSION,
    kind: "Broker",
    names: objectName,
    annotations: brokerClass === undefined ? undefined : { "eventing.knative.dev/broker.class": brokerClass },
    spec: overlay<Data>(tidy({ delivery: renderDelivery(delivery) }), settings.spec),
  };
  return planApp(settings, surroundings, broker, problems);
}

export function planTrigger(args: unknown, surroundings: Surroundings): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(TRIGGER, args, problems);
  const { broker, filter, subscriber, delivery } = settings;
  const typed = tidy({ broker, filter: { attributes: filter }, subscriber, delivery: renderDelivery(delivery) });
  const spec = overlay<Data>(typed, settings.spec);
  problems.push(
    ...checkDestination(subscriber, "subscriber", problems),
    ...checkDestination(delivery?.deadLetter, "delivery.deadLetter", problems),
    ...checkNamespace(settings.namespace, surroundings.brokerNamespace),
  );
  if (!hasUnknown(settings.spec)) {
    problems.push(
      ...checkRequired("broker", spec.broker ?? spec.brokerRef, "Give a KnativeBroker, or a Broker's name.", problems),
      ...checkRequired("subscriber", spec.subscriber, "Give a KnativeService, another resource or a URL.", problems),
    );
  }
  const trigger = {
    apiVersion: API_VERSION,
    kind: "Trigger",
    names: objectName,
    spec,
    replacedOver: "broker",
  };
  return planApp(settings, surroundings, trigger, problems);
}

function renderDelivery({ deadLetter, ...rest }: DeliverySettings = {}): Data {
  return { ...rest, deadLetterSink: deadLetter };
}

function* checkNamespace(own: string | undefined, ofBroker: string | undefined): Problems {
  if (!own || !ofBroker || own === ofBroker || isUnknown(own + ofBroker)) return;
  const cause = `the Broker is in ${ofBroker}, and a Trigger must be in its Broker's namespace`;
  yield problem("invalid-value", {
    path: "namespace",
    cause,
    fix: "Remove it. The subscriber can be in any namespace.",
  });
}

function checkDestination(destination: DestinationSettings | undefined, path: string, found: Problem[]): Problem[] {
  if (!destination || isUnknown(destination) || isFaulty(path, found)) return [];
  const { ref, uri } = destination as DestinationSettings;
  if (isUnknown(ref) || isUnknown(uri)) return [];
  const refuse = (cause: string, fix: string): Problem[] => [problem("invalid-value", { path, cause, fix })];
  // A URL may hold a credential, so no message quotes it.
  const isWhole = /^https?:\/\/[^\s/]\S*$/i.test(uri ?? "");
  if (!ref) {
    const fix = "Give a KnativeService, another resource, a ref, or a URL that starts with http:// or https://.";
    return isWhole ? [] : refuse("this is neither an object nor a whole URL", fix);
  }
  if (isWhole) return refuse("this has both a ref and a whole URL", "Keep one, or make uri a path such as /events.");
  return (["apiVersion", "kind", "name"] as const).flatMap((key) => [
    ...checkRequired(pathTo(path, "ref", key), ref[key], "Add it.", found),
  ]);
}
