// The source of src/stack/args/completions.ts: the names that an editor completes, from the catalog and the config tables.
import { shippedFor } from "../../src/catalog/bundles";
import type { Key } from "../../src/catalog/config/section";
import { CATALOG_MINORS, minorNumber } from "../../src/catalog/releases";
import { type Part, PARTS } from "../../src/catalog/types";
import { ADDON_NAMES, CONFIG_SECTIONS } from "../../src/stack/addons";
import { TITLES } from "../../src/stack/model/spec";
import { bundlesOf, overrideName } from "../../src/stack/model/target";
import { type ConfigReader, isRead, shippedSection } from "../../src/stack/plan/check/config-sections";

/** What each workload does. One that is missing here completes with its kind alone. */
const WORKLOADS: [RegExp, string][] = [
  [/^activator$/, "Holds requests while a Revision has too few pods."],
  [/^autoscaler$/, "Decides how many pods each Revision needs."],
  [/^autoscaler-hpa$/, "Scales the Revisions that ask for Kubernetes' own autoscaler."],
  [/^controller$/, "Turns Knative Services into Revisions, Deployments and routes."],
  [/^3scale-kourier-gateway$/, "The Envoy that every request to a Knative Service passes."],
  [/^net-.*-controller$/, "Programs this ingress with Knative's routes."],
  [/^eventing-controller$/, "Runs Channels, Subscriptions and the built-in sources."],
  [/^imc-controller$/, "Manages InMemoryChannels."],
  [/^imc-dispatcher$/, "Carries the events of InMemoryChannels."],
  [/^mt-broker-controller$/, "Manages the Brokers that are built on Channels, and their Triggers."],
  [/^mt-broker-ingress$/, "Takes the events that are sent to those Brokers."],
  [/^mt-broker-filter$/, "Applies Triggers' filters, and delivers what passes."],
  [/^pingsource-mt-adapter$/, "Sends the events of every PingSource."],
  [/^job-sink$/, "Starts a Job for each event that is sent to a JobSink."],
  [/^request-reply$/, "Pairs the events of a RequestReply with their answers."],
  [/^kafka-source-dispatcher$/, "Reads the topics of KafkaSources, and delivers their events."],
  [
    /^kafka-broker-dispatcher$/,
    "Reads the topics of Kafka Brokers, and delivers their events to Triggers' subscribers.",
  ],
  [/^kafka-channel-dispatcher$/, "Reads the topics of KafkaChannels, and delivers their events."],
  [/^kafka-.*-receiver$/, "Takes events over HTTP, and writes them to Kafka."],
  [/webhook/, "Validates objects and fills in their defaults."],
  [/^storage-version-migration-/, "Rewrites stored objects in their newest API version, after an install or upgrade."],
  [/^cleanup-/, "Deletes what older versions left behind."],
  [/-controller(-manager)?$/, "Manages the objects of this source."],
];

const readersOf = (part: Part): ConfigReader[] =>
  CATALOG_MINORS.map((version) => ({
    part,
    version,
    shipped: shippedFor(undefined, part, version),
    addons: ADDON_NAMES[part],
  }));

/** Says in which minors something exists, unless that is all of them. */
function minors(readers: ConfigReader[]): string {
  const first = readers[0]?.version;
  const last = readers.at(-1)?.version;
  return [first !== CATALOG_MINORS[0] && `From ${first} on.`, last !== CATALOG_MINORS.at(-1) && `Up to ${last}.`]
    .filter(Boolean)
    .join(" ");
}

function member(name: string, type: string, ...paragraphs: (string | false | undefined)[]): string {
  const lines = paragraphs.filter(Boolean).flatMap((text) => [
    ...(String(text)
      .trim()
      .match(/\S.{0,110}(?= |$)/g) ?? []),
    "",
  ]);
  const comment = lines.slice(0, -1).map((line) => ` * ${line.replaceAll("*/", "*\\/")}`.trimEnd());
  const doc = comment.length === 1 ? `/*${comment[0]?.slice(1)} */` : `/**\n${comment.join("\n")}\n */`;
  return `${doc}\n${JSON.stringify(name)}?: ${type};`;
}

function keyMember(name: string, key: Key, readers: ConfigReader[]): string {
  const replacement = key.replacedBy && `Later minors have ${key.replacedBy}.`;
  const fallback = key.default !== undefined && `@default ${JSON.stringify(key.default)}`;
  return member(
    name,
    "any",
    [key.about, minors(readers), replacement].filter(Boolean).join(" "),
    `Takes ${key.kind.takes}.`,
    fallback,
  );
}

function sectionTypes(part: Part): string[] {
  const sections = [...CONFIG_SECTIONS[part]]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([section, { about, keys }]) => {
      const readers = readersOf(part).flatMap((reader) => {
        const shipped = shippedSection(reader, section);
        return shipped ? [{ ...reader, section: shipped }] : [];
      });
      const members = Object.entries(keys).flatMap(([name, key]) => {
        const reading = readers.filter((reader) => isRead(reader.section, name, minorNumber(String(reader.version))));
        return reading.length > 0 ? keyMember(name, key, reading) : [];
      });
      const type = `${TITLES[part]}${section.replace(/(?:^|-)(\w)/g, (_, first: string) => first.toUpperCase())}Keys`;
      const spellings = new Set([section, String(readers[0]?.section.configMap)]);
      const entryType = `ConfigSection<${members.length > 0 ? type : "object"}>`;
      return {
        entries: [...spellings].map((name) => member(name, entryType, `${about} ${minors(readers)}`)),
        declaration: members.length > 0 ? `export interface ${type} {\n${members.join("\n")}\n}` : [],
      };
    });
  const all = `export interface ${TITLES[part]}Sections {\n${sections.flatMap(({ entries }) => entries).join("\n")}\n}`;
  return [all, ...sections.flatMap(({ declaration }) => declaration)];
}

function workloadType(part: Part): string {
  const found = readersOf(part).flatMap((reader) =>
    bundlesOf(reader).flatMap(({ workloads }) =>
      workloads.filter(overrideName).map((workload) => ({ ...workload, reader })),
    ),
  );
  const members = [...new Map(found.map((workload) => [workload.name, workload])).values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, kind, autoscaler }) => {
      const [, does = ""] = WORKLOADS.find(([pattern]) => pattern.test(name)) ?? [];
      const readers = found.filter((each) => each.name === name).map(({ reader }) => reader);
      return member(
        name,
        "WorkloadArgs",
        `${does} A ${kind}${autoscaler ? " with an autoscaler" : ""}. ${minors(readers)}`,
      );
    });
  return `export interface ${TITLES[part]}Workloads {\n${members.join("\n")}\n}`;
}

export function completionsSource(): string {
  return [
    "// Written by `npm run reference`, from the catalog and the config tables.",
    'import type { ConfigSection } from "./completing";\nimport type { WorkloadArgs } from "./workload";',
    ...PARTS.flatMap((part) => [workloadType(part), ...sectionTypes(part)]),
  ].join("\n\n");
}
