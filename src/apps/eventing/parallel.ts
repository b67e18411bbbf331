// The record of a Parallel.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import * as is from "../../core/shapes";
import { fields, inputObject, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import { delivery, type DeliveryArgs } from "./shared/delivery";
import { type Destination, destination } from "../shared/destination";
import { FLOW_CONSUMERS } from "./kafka-consumers";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, IMMUTABLE_FLOW_TEMPLATE, IN_MEMORY_TEMPLATE } from "./shared/channels";
import { BRANCH_SUBSCRIPTIONS, BRANCHES, withDeadLetterNamespaces } from "./parallel-branches";
import { planDetour } from "./shared/detour";
import { FLOW_READINESS } from "./shared/readiness";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";
import { checkGiven, known } from "../shared/field-checks";
import type { ParallelSpec } from "../shared/specs";

/** One branch of a Parallel. Each event goes down every branch. */
export interface BranchArgs {
  /**
   * A destination that gets the event first, and lets it through to `subscriber` by answering with it. Left out, every
   * event goes through.
   */
  readonly filter?: Destination;
  /** The destination that gets the branch's events. */
  readonly subscriber: Destination;
  /** Where the subscriber's answer goes. Default: the Parallel's `reply`. */
  readonly reply?: Destination;
  /** Retries and the dead-letter sink of this branch. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

/** An address that takes CloudEvents, and sends each down all of its branches. */
export interface KnativeParallelArgs extends AppArgs {
  /**
   * The branches, each of which gets every event.
   *
   * While a branch moves to another position, the events pass through a temporary Parallel for about half a minute, and may
   * arrive more than once. Such an edit is refused where the channels are not in memory. Adding or removing the last branch
   * moves none.
   */
  readonly branches: pulumi.Input<pulumi.Input<BranchArgs>[]>;
  /** Where the answers go of the branches that have no `reply` of their own. Left out, those answers are dropped. */
  readonly reply?: Destination;
  /**
   * The kind of channel that keeps the events on their way. It cannot change. Default: Eventing's default, which as
   * shipped keeps events only in memory.
   */
  readonly channelTemplate?: pulumi.Input<ChannelTemplateArgs>;
}

const branch = fields({
  filter: destination,
  subscriber: destination,
  reply: destination,
  delivery,
} satisfies Of<BranchArgs>);

const shape = fields({
  ...appFields,
  branches: is.listOf(inputObject(branch)),
  reply: destination,
  channelTemplate,
} satisfies Of<KnativeParallelArgs>);

export const PARALLEL = eventingKind<z.output<typeof shape>, AddressOutputs, ParallelSpec>({
  className: "KnativeParallel",
  apiVersion: "flows.knative.dev/v1",
  kind: "Parallel",
  plural: "parallels",
  shape,
  fields: FIELDS.ParallelSpec.fields,
  required: { branches: "Give at least one branch, with its subscriber." },
  *validate({ branches }) {
    for (const [each, path] of known(branches, "spec.branches")) yield* checkGiven(each, path, ["subscriber"]);
  },
  check: (_, { spec }, facts) => checkChannelKind(spec.channelTemplate, facts),
  plan(app) {
    const main = withDeadLetterNamespaces(app.main);
    return { main, ...planDetour(BRANCHES, main) };
  },
  hasTemporaries: true,
  derived: [BRANCH_SUBSCRIPTIONS, FLOW_CONSUMERS],
  immutable: [IMMUTABLE_FLOW_TEMPLATE],
  holdsEvents: true,
  readiness: FLOW_READINESS,
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-parallel-kn-channel.${namespace}.svc.cluster.local`),
  configDefaults: { channelTemplate: IN_MEMORY_TEMPLATE },
});
