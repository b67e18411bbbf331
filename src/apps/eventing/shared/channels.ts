// The `channelTemplate` of a Channel, a Sequence or a Parallel, which says what kind of channel keeps the events.
import type { StackChange } from "../../../core/component";
import { sameData } from "../../../core/data";
import { problem, type Problems } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { isSet, neverReady } from "../../shared/field-checks";
import type { Immutable } from "../../shared/kind";
import type { ChannelTemplate } from "../../shared/specs";

/** The template that Eventing fills in, unless its ConfigMap `default-ch-webhook` has been changed. */
export const IN_MEMORY_TEMPLATE = { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel" };

/** The webhook refuses an edit of a Channel's template. */
export const IMMUTABLE_CHANNEL_TEMPLATE: Immutable = {
  keys: ["spec", "channelTemplate"],
  mayBeDefault(stored, { parts }) {
    const config = parts?.eventing?.config;
    const hasShippedDefault = config && !hasUnknown(config) && !config["default-ch-webhook"];
    return !hasShippedDefault || sameData(stored, IN_MEMORY_TEMPLATE);
  },
};

/** The webhook admits a new template for a Sequence or a Parallel. Eventing then leaves the channels as they are, or makes empty ones. */
export const IMMUTABLE_FLOW_TEMPLATE: Immutable = {
  ...IMMUTABLE_CHANNEL_TEMPLATE,
  reason: "the channels that hold the events cannot follow a change of this",
};

/** Finds a kind of channel that is written in the wrong case, or that the KnativeStack could install and does not. */
export function* checkChannelKind(
  template: ChannelTemplate | undefined,
  { lacks = {}, mayBringMore }: StackChange,
): Problems {
  const kind = template?.kind;
  // The fields of a template that is partly unknown have not been checked for their types.
  if (typeof kind !== "string" || !isSet(kind)) return;
  const path = "spec.channelTemplate.kind";
  const meant = [IN_MEMORY_TEMPLATE.kind, "KafkaChannel"].find((each) => each.toLowerCase() === kind.toLowerCase());
  if (meant && meant !== kind) yield neverReady(path, `there is no kind ${kind}`, `Did you mean "${meant}"?`);
  if (!Object.hasOwn(lacks, kind) || mayBringMore) return;
  const cause = `the KnativeStack does not install what a ${kind} needs`;
  const fix = `Set ${lacks[kind]} of the KnativeStack to true. If you install the ${kind} in another way, waive this check.`;
  yield problem("not-installed", { path, cause, fix, subject: kind });
}

/** Whether the KnativeStack is known to bring no other Broker or channel than the channel-based and the in-memory one. */
export function hasOnlyBuiltIns({ lacks = {}, mayBringMore, isIndirect }: StackChange): boolean {
  return "Kafka" in lacks && "KafkaChannel" in lacks && !mayBringMore && !isIndirect;
}
