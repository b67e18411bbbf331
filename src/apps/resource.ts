// The record of a KnativeResource, which is made from the kind that its args name.
import { distance } from "fastest-levenshtein";
import { at, pick } from "../core/data";
import { groupOf } from "../core/objects";
import { checkRequired, invalid, problem } from "../core/problems";
import * as is from "../core/shapes";
import { fields, type Of } from "../core/shapes";
import { EVENTING_READINESS } from "./eventing/shared/readiness";
import { type AppArgs, appFields } from "./shared/args";
import { defineKind, type Kind } from "./shared/kind";
import { partOf } from "./shared/knative-config";
import { SERVING_FAULTS } from "./serving/readiness";

/** An object of any other kind of Knative's, such as an EventPolicy. A resource anywhere in its `spec` becomes a reference to that. */
export interface KnativeResourceArgs extends AppArgs {
  /** Such as `eventing.knative.dev/v1alpha1`. It cannot change. */
  readonly apiVersion: string;
  /** Such as `EventPolicy`. It cannot change. */
  readonly kind: string;
}

export const RESOURCE_CLASS = "KnativeResource";

/** The kinds of Knative's own releases that have no class here, by their group. A name close to one of them is a typo. */
export const OTHER_KINDS: Record<string, string[]> = {
  "serving.knative.dev": ["Configuration", "DomainMapping", "Route"],
  "eventing.knative.dev": ["EventPolicy", "EventTransform", "EventType", "RequestReply"],
  "messaging.knative.dev": ["InMemoryChannel", "KafkaChannel"],
  "sources.knative.dev": [
    "CephSource",
    "GitHubSource",
    "GitLabSource",
    "IntegrationSource",
    "RabbitmqSource",
    "RedisStreamSource",
  ],
  "sinks.knative.dev": ["IntegrationSink"],
  "bindings.knative.dev": ["GitHubBinding", "GitLabBinding"],
  "flows.knative.dev": [],
};

const shape = fields({
  ...appFields,
  apiVersion: is.matching(
    String.raw`(?!operator\.|.*\.internal\.knative)([\w-]+\.)+knative\.dev/v\w+`,
    'the API version of an application of Knative\'s, such as "eventing.knative.dev/v1alpha1"',
  ),
  kind: is.matching("[A-Z]\\w*", 'a kind such as "EventPolicy"'),
} satisfies Of<KnativeResourceArgs>);

/** `typed` are the kinds that have a class. What one of those is guarded against, it is here too. */
export function resourceKind(args: unknown, typed: Kind[]): Kind {
  const [apiVersion, kind] = ["apiVersion", "kind"]
    .map((arg) => at(args, arg))
    .map((text) => (typeof text === "string" ? text : "")) as [string, string];
  const same = typed.find((each) => each.kind === kind && groupOf(each) === groupOf({ apiVersion }));
  const readiness = partOf({ apiVersion }) === "serving" ? { faults: SERVING_FAULTS } : EVENTING_READINESS;
  return defineKind({
    ...{ className: RESOURCE_CLASS, apiVersion, kind, plural: "", shape },
    readiness: same?.readiness ?? readiness,
    holdsEvents: kind.endsWith("Channel"),
    ...(same && pick(same, ["holdsEvents", "immutable", "replaceOnChange"])),
    render({ spec = {} }, _, origins) {
      origins.copied("spec", "spec", spec);
      return { spec };
    },
    *check(settings, _, { previous }, found) {
      for (const arg of ["apiVersion", "kind"] as const) yield* checkRequired(arg, settings[arg], "Add it.", found);
      if (!settings.apiVersion || !settings.kind) return;
      const siblings = [
        ...(OTHER_KINDS[groupOf({ apiVersion })] ?? []),
        ...typed.filter((each) => groupOf(each) === groupOf({ apiVersion })).map((each) => each.kind),
      ];
      const guess = siblings.includes(kind)
        ? undefined
        : siblings.find((each) => distance(each.toLowerCase(), kind.toLowerCase()) <= 2);
      if (guess) yield invalid("kind", `Knative has no kind ${kind}`, `Did you mean "${guess}"?`);
      const { ref } = previous ?? {};
      if (ref && (ref.kind !== kind || ref.apiVersion !== apiVersion)) {
        const cause = `this was of the kind ${ref.kind} in ${ref.apiVersion}, which Pulumi would delete, even where the new one is the same object`;
        const fix =
          "For another kind, add a second resource. For another version, take this one out of the program with retainOnDelete, and then adopt it.";
        yield problem("unsafe-move", {
          path: ref.kind === kind ? "apiVersion" : "kind",
          cause,
          fix,
          subject: ref.name,
        });
      }
    },
    addressable: true,
    outputs: {},
  }) as Kind;
}
