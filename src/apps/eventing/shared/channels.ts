// What the kinds that have channels share.
import type { StackChange } from "../../../core/component";
import { at, type Data, sameData } from "../../../core/data";
import { problem, type Problems } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { isSet, neverReady } from "../../shared/field-checks";
import type { Immutable } from "../../shared/kind";

/** The shipped default. */
export const IN_MEMORY = { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel" };

export const FIXED_TEMPLATE: Immutable = {
  keys: ["spec", "channelTemplate"],
  mayBeDefault(stored, { parts }) {
    const config = parts?.eventing?.config;
    const isShipped = config && !hasUnknown(config) && !config["default-ch-webhook"];
    return !isShipped || sameData(stored, IN_MEMORY);
  },
};

/** Eventing admits a flow's new template, and then leaves its channels as they are or makes empty ones. */
export const FLOW_TEMPLATE: Immutable = {
  ...FIXED_TEMPLATE,
  reason: "the channels that hold the events cannot follow a change of this",
};

export function* checkChannelKind({ channelTemplate }: Data, { lacks = {}, mayBringMore }: StackChange): Problems {
  const [kind, path] = [at(channelTemplate, "kind"), "spec.channelTemplate.kind"];
  if (typeof kind !== "string" || !isSet(kind)) return;
  const usual = [IN_MEMORY.kind, "KafkaChannel"].find(
    (each) => each !== kind && each.toLowerCase() === kind.toLowerCase(),
  );
  if (usual) yield neverReady(path, `there is no kind ${kind}`, `Did you mean "${usual}"?`);
  if (!Object.hasOwn(lacks, kind) || mayBringMore) return;
  const [cause, fix] = [
    `the KnativeStack does not install what a ${kind} needs`,
    `Set its ${lacks[kind]} to true. If you install that apart, waive this check.`,
  ];
  yield problem("not-installed", { path, cause, fix, subject: kind });
}
