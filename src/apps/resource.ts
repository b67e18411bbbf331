// The record of a KnativeResource, which is made from the kind that its args name.
import { distance } from "fastest-levenshtein";
import { at, type Data, entriesOf, isData, pick } from "../core/data";
import { mapAt } from "../core/marks";
import { groupOf, type ObjectRef } from "../core/objects";
import { checkRequired, invalid, problem, type Problems } from "../core/problems";
import * as is from "../core/shapes";
import { fields, type Of } from "../core/shapes";
import { pathTo } from "../core/text";
import { checkLoops } from "./eventing/shared/loops";
import { checkDerivedNames } from "./eventing/shared/names";
import { checkSameNamespace } from "./eventing/shared/owner";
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

/** The kinds of Knative's own releases that have no class here, by their group. A name close to one of them is taken for a typo. */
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

/** The references to what an EventPolicy protects. They have no field `namespace`, which a reference to a resource always has. */
const POLICY_TARGETS = ["to", "[]", "ref"];

function withoutNamespace(ref: unknown): unknown {
  if (!isData(ref)) return ref;
  const { namespace, ...rest } = ref;
  return rest;
}

type KindName = Pick<ObjectRef, "apiVersion" | "kind">;

/**
 * `args` have not been parsed yet, as their shape is part of the record. Where they name one of the `kindsWithClass`, such as a
 * Broker, the object gets that kind's readiness wait and its guards against edits.
 */
export function resourceKind(args: unknown, kindsWithClass: Kind[]): Kind {
  const apiVersion = textArg(args, "apiVersion");
  const kind = textArg(args, "kind");
  const group = groupOf({ apiVersion });
  const classesInGroup = kindsWithClass.filter((each) => groupOf(each) === group);
  const withClass = classesInGroup.find((each) => each.kind === kind);
  const usualReadiness = partOf({ apiVersion }) === "serving" ? { faults: SERVING_FAULTS } : EVENTING_READINESS;
  return defineKind({
    className: RESOURCE_CLASS,
    apiVersion,
    kind,
    plural: "",
    shape,
    render({ spec = {} }, _, origins) {
      origins.copied("spec", "spec", spec);
      return { spec: kind === "EventPolicy" ? (mapAt(spec, POLICY_TARGETS, withoutNamespace) as Data) : spec };
    },
    *check(settings, main, facts, found) {
      const { previous } = facts;
      for (const arg of ["apiVersion", "kind"] as const) yield* checkRequired(arg, settings[arg], "Add it.", found);
      if (!settings.apiVersion || !settings.kind) return;
      yield* checkSpelling(kind, [...(OTHER_KINDS[group] ?? []), ...classesInGroup.map((each) => each.kind)]);
      for (const [index, target] of kind === "EventPolicy" ? entriesOf(at(settings.spec, "to")).entries() : []) {
        const namespace = at(target, "ref", "namespace") as string | undefined;
        yield* checkSameNamespace(namespace, main.metadata.namespace, pathTo("spec.to", index), "EventPolicy");
      }
      yield* checkDerivedNames(main, facts);
      yield* checkLoops(main);
      if (previous?.ref) yield* checkSameKind(previous.ref, { apiVersion, kind });
    },
    holdsEvents: kind.endsWith("Channel"),
    ...(withClass && pick(withClass, ["holdsEvents", "immutable", "replaceOnChange"])),
    readiness: withClass?.readiness ?? usualReadiness,
    addressable: true,
    outputs: {},
  }) as Kind;
}

/** Empty for an arg that is absent or is no text, which `parse` and `check` then report. */
function textArg(args: unknown, arg: string): string {
  const value = at(args, arg);
  return typeof value === "string" ? value : "";
}

/** A kind that is far from all that we know is admitted, as it may come from an extension. */
function* checkSpelling(kind: string, kindsInGroup: string[]): Problems {
  if (kindsInGroup.includes(kind)) return;
  const guess = kindsInGroup.find((each) => distance(each.toLowerCase(), kind.toLowerCase()) <= 2);
  if (guess) yield invalid("kind", `Knative has no kind ${kind}`, `Did you mean "${guess}"?`);
}

/** The kind and the API version are part of the type of the object's Pulumi resource, so a change of either deletes that resource. */
function* checkSameKind(previous: ObjectRef, { apiVersion, kind }: KindName): Problems {
  if (previous.kind === kind && previous.apiVersion === apiVersion) return;
  const path = previous.kind === kind ? "apiVersion" : "kind";
  const cause = `this was of the kind ${previous.kind} in ${previous.apiVersion}, and Pulumi would delete that object, even if only the version changes`;
  const fix =
    "For another kind, add a second resource. For another version, take this resource out of the program with retainOnDelete, and then adopt the object.";
  yield problem("unsafe-move", { path, cause, fix, subject: previous.name });
}
