// The record of a Parallel.
import type * as pulumi from "@pulumi/pulumi";
import { FIELDS } from "../../catalog/spec-fields";
import * as is from "../../core/shapes";
import { fields, inputObject, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import { delivery, type DeliveryArgs } from "./shared/delivery";
import { type Destination, destination } from "../shared/destination";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, FLOW_TEMPLATE, IN_MEMORY } from "./shared/channels";
import { FLOW_READINESS } from "./shared/readiness";
import { addressOutput, eventingKind } from "./shared/record";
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
  /** The branches, each of which gets every event. */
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

export const PARALLEL = eventingKind({
  className: "KnativeParallel",
  apiVersion: "flows.knative.dev/v1",
  kind: "Parallel",
  plural: "parallels",
  shape: fields({
    ...appFields,
    branches: is.listOf(inputObject(branch)),
    reply: destination,
    channelTemplate,
  } satisfies Of<KnativeParallelArgs>),
  fields: FIELDS.ParallelSpec.fields,
  required: { branches: "Give at least one, with its subscriber." },
  configDefaults: { channelTemplate: IN_MEMORY },
  holdsEvents: true,
  immutable: [FLOW_TEMPLATE],
  readiness: FLOW_READINESS,
  validate: ({ branches }: ParallelSpec) =>
    known(branches, "spec.branches").flatMap(([each, path]) => [...checkGiven(each, path, ["subscriber"])]),
  check: (_, { spec }, context) => checkChannelKind(spec, context),
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-parallel-kn-channel.${namespace}.svc.cluster.local`),
});
