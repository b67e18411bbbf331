// The names that Eventing's webhook admits, and from which a controller then makes a name that Kubernetes refuses.
import { under } from "../../../core/judge";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { at } from "../../../core/data";
import { isUnknown } from "../../../core/unknown";
import type { AppFacts, AppObject } from "../../shared/app";
import { CLASS_ANNOTATION } from "./channel-based";
import { hasOnlyBuiltIns } from "./channels";

const LONGEST_NAME = 63;

/** By kind, what is added to the name for the first channel. A channel has a Kubernetes Service `<channel>-kn-channel`. */
const CHANNEL_SUFFIXES: Record<string, string> = {
  Broker: "-kne-trigger",
  Channel: "",
  InMemoryChannel: "",
  KafkaChannel: "",
  Sequence: "-kn-sequence-0",
  Parallel: "-kn-parallel",
};

/** Where the name of an in-memory channel's Service would be too long, Eventing keeps this much of it and adds a hash. */
const KEPT_BEFORE_HASH = 20;

export function* checkDerivedNames({ kind, metadata, spec }: AppObject, facts: AppFacts): Problems {
  const { name, annotations } = metadata;
  if (isUnknown(name)) return;
  const refuse = (cause: string, fix: string): Problem[] => [problem("derived-name", { path: "name", cause, fix })];

  const suffix = CHANNEL_SUFFIXES[kind];
  const brokerClass = annotations?.[CLASS_ANNOTATION];
  const channelKind = at(spec, "channelTemplate", "kind") ?? (kind === "KafkaChannel" ? kind : "InMemoryChannel");
  if (suffix === undefined || (brokerClass && brokerClass !== "MTChannelBasedBroker")) return;
  if (channelKind !== "InMemoryChannel" && channelKind !== "KafkaChannel") return;
  const channel = `${name}${suffix}`;
  const isKafka = channelKind === "KafkaChannel";
  const isHashed = !isKafka && `${channel}-kn-channel`.length > LONGEST_NAME;
  const becomes = "this goes into the name of a channel's Kubernetes Service";
  // A KafkaChannel's Service goes without its suffix where that would not fit.
  if (isKafka && channel.length > LONGEST_NAME)
    yield* refuse(
      `${becomes}, ${channel}, which has ${channel.length} characters of at most ${LONGEST_NAME}`,
      `Shorten it by ${channel.length - LONGEST_NAME}.`,
    );
  else if ((isHashed ? name.slice(0, KEPT_BEFORE_HASH) : name).includes(".")) {
    const mayHaveNoChannel = kind === "Broker" && !brokerClass && !hasOnlyBuiltIns(facts);
    yield* under("may-work", mayHaveNoChannel, refuse(`${becomes}, which cannot have a dot`, "Use dashes."));
  } else if (/^\d/.test(name)) {
    const cause = `${becomes}, which only the newest Kubernetes lets start with a digit`;
    yield* under("may-work", true, refuse(cause, "Start it with a letter."));
  }
}
