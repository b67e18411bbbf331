// Kafka's data planes: which are on, where their files come from, and what the command makes of them.
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { UNKNOWN } from "../../src/core/unknown";
import { dataPlaneFilesOf } from "../../src/stack/addons";
import { partOf, plan } from "../../src/stack/plan";
import { preflight } from "../../src/stack/plan/live/preflight";
import { DataPlaneFiles } from "../../src/stack/release/data-planes";
import { kafkaReleaseFile } from "../sandbox/kafka-release";
import { command, folderOf, importText, resource, yaml } from "./cli/command";
import { EMPTY, installed, WE } from "./live";
import { eventingSpec, lines, pinned, releaseYaml, scratch, serve, sha256 } from "./support";

const planned = (kafka, more = {}) => partOf(plan(pinned({ eventing: { kafka }, ...more })), "eventing");

beforeEach(() => {
  vi.stubEnv("KNATIVE_STACK_CACHE_DIR", scratch());
  onTestFinished(() => void vi.unstubAllEnvs());
});

it.each([
  [{}, ["kafka", "kafka-broker", "kafka-channel", "kafka-sink"]],
  [{ sink: true }, ["kafka", "kafka-sink"]],
  [{ broker: true, sink: false }, ["kafka", "kafka-broker"]],
  [{ broker: false }, []],
])("turns on for %j: %j", (kafka, addons) => {
  expect(planned(kafka).addons).toEqual(addons);
});

it.each([
  ["1.21", "1-21-5"],
  ["1.22", "1-22-3"],
  ["1.23", "1-23-0"],
])("takes for Eventing %s the release of the bundled controller", (version, release) => {
  const { spec } = planned({ broker: true }, { version, operator: { version: "1.23.0" } });
  expect(spec.additionalManifests).toEqual([{ URL: `/knative-stack/kafka-broker-${release}/manifest.yaml` }]);
});

it.each([[["a:9092", "b:9092"]], ["a:9092,b:9092"], [" a:9092, b:9092\n"]])(
  "reads the servers %j",
  (bootstrapServers) => {
    const { config } = eventingSpec({ kafka: { bootstrapServers } });
    expect(config["kafka-broker-config"]).toEqual({ "bootstrap.servers": "a:9092,b:9092" });
  },
);

it("gives each class of Brokers its own config, whichever is the default", () => {
  const defaultsFor = (defaultBrokerClass) =>
    eventingSpec({ kafka: { broker: true }, defaultBrokerClass }).config?.["br-defaults"]?.["default-br-config"];

  expect(load(defaultsFor("Kafka"))).toMatchObject({
    clusterDefault: {
      brokerClass: "Kafka",
      name: "kafka-broker-config",
      brokerClasses: { MTChannelBasedBroker: { name: "config-br-default-channel" } },
    },
  });
  const { name, brokerClasses } = (load(defaultsFor(undefined)) as any).clusterDefault;
  expect([name, brokerClasses.Kafka.name, brokerClasses.Kafka.namespace]).toEqual([
    "config-br-default-channel",
    "kafka-broker-config",
    "knative-eventing",
  ]);
  expect(brokerClasses.KafkaNamespaced).not.toHaveProperty("namespace");
  expect(defaultsFor(UNKNOWN)).toContain(UNKNOWN);
});

it.each([
  ["broker", { kind: "Broker", brokerClass: "Kafka" }],
  ["channel", { kind: "KafkaChannel" }],
  ["sink", { kind: "KafkaSink" }],
])("refuses to turn off the %s, and only that, while its object exists", (piece, object) => {
  const all = { broker: true, channel: true, sink: true, bootstrapServers: ["a:1"] };
  const facts = {
    ...EMPTY,
    resources: [installed({ eventing: { kafka: all } }, "eventing").live],
    dependents: [{ part: "eventing", namespace: "shop", name: "orders", ...object }],
  };
  const without = (off) =>
    lines(preflight(plan(pinned({ eventing: { kafka: { ...all, [off]: false } } })), facts, WE).problems);

  expect(["broker", "channel", "sink"].flatMap(without)).toEqual([
    expect.stringContaining(`eventing.kafka.${piece}: Kafka's ${piece} is still needed by ${object.kind} shop/orders`),
  ]);
});

describe("a data plane's file", () => {
  const FILE = "knative-v1.23.0/eventing-kafka-sink.yaml";
  const text = kafkaReleaseFile(`/${FILE}`)!;
  const loaded = async (baseUrl) => {
    const files = new DataPlaneFiles();
    await files.load(dataPlaneFilesOf(planned({ sink: true, release: { baseUrl } })));
    return files.manifests.map((manifest) => manifest.text).join();
  };

  it("is downloaded once, and then read from the cache", async () => {
    const { server, url } = await serve((request, response) => response.end(kafkaReleaseFile(request.url!)));
    const first = await loaded(url);
    server.close().closeAllConnections();

    expect(first).toContain("kafka-sink-receiver");
    expect(await loaded(url)).toBe(first);
  });

  it("is refused where it does not have its checksum", async () => {
    const { url } = await serve(({ url }, response) =>
      response.end(url!.endsWith(".yaml") ? `${text}#` : kafkaReleaseFile(url!)),
    );
    await expect(loaded(url)).rejects.toThrow(
      /eventing.kafka.release.baseUrl: .*eventing-kafka-sink.yaml has the checksum/,
    );
  });

  it.each([
    [text.slice(0, text.indexOf("kind: Deployment")), "holds no whole Deployment kafka-sink-receiver"],
    [text.replaceAll("1.23.0", "1.22.3"), "is of release 1.22.3, not 1.23.0"],
  ])("is refused from a folder where it is another file (%#)", async (content, message) => {
    await expect(loaded(folderOf({ [FILE]: content }))).rejects.toThrow(message);
  });

  it("gets a label that the Operator accepts, where it has a commit's hash", async () => {
    const content = text.replaceAll("1.23.0", sha256("commit").slice(0, 40));
    const labels = (await loaded(folderOf({ [FILE]: content }))).match(/(?<=app.kubernetes.io\/version":")[^"]+/g);
    expect(new Set(labels)).toEqual(new Set(["1.23.0"]));
  });
});

it("`images` lists the images and the files of each minor on the way", async () => {
  const { url } = await serve((request, response) => response.end(kafkaReleaseFile(request.url!)));
  const file = join(folderOf({ "operator.yaml": releaseYaml() }), "operator.yaml");
  const flags = `--from 1.22 --no-serving --kafka sink --kafka-release-url ${url} --release-file ${file} -o json`;

  const { images, files } = JSON.parse((await command("images", "1.23", ...flags.split(" "))).stdout);

  expect(images.filter(({ image }) => image.includes("/kafka-receiver@")).map(({ usedBy }) => usedBy)).toEqual([
    ["Eventing 1.22.2"],
    ["Eventing 1.23.0"],
  ]);
  expect(files.map(({ path }) => path).slice(2)).toEqual(
    ["1.22.3", "1.23.0"].flatMap((version) =>
      ["eventing-kafka-sink.yaml", "checksums.txt"].map((name) => `kafka/knative-v${version}/${name}`),
    ),
  );
});

describe("`import`", () => {
  const UPSTREAM = "https://github.com/knative-extensions/eventing-kafka-broker/releases/download/knative-v1.23.0";
  const withUrl = (URL) =>
    importText(
      yaml(
        resource("eventing", { version: "1.23", source: { kafka: { enabled: true } }, additionalManifests: [{ URL }] }),
      ),
    );

  it("gives back the args that a spec was rendered from", async () => {
    const kafka = { broker: true, sink: true, bootstrapServers: ["a:1", "b:1"], authSecret: "sasl", partitions: 4 };
    const { args } = await importText(yaml(resource("eventing", eventingSpec({ kafka, defaultBrokerClass: "Kafka" }))));

    expect(args.eventing).toMatchObject({ kafka, defaultBrokerClass: "Kafka" });
    expect(Object.keys(args.eventing)).not.toEqual(expect.arrayContaining(["config"]));
  });

  it("turns upstream's URL into the arg, and keeps a copy that may have been edited", async () => {
    const [upstream, copy] = [`${UPSTREAM}/eventing-kafka-sink.yaml`, "https://example.test/eventing-kafka-sink.yaml"];

    expect((await withUrl(upstream)).args.eventing).toMatchObject({ kafka: { sink: true } });
    expect(await withUrl(copy)).toMatchObject({
      args: { eventing: { additionalManifests: [copy] } },
      stderr: expect.stringContaining("eventing.kafka.sink can replace the URL"),
    });
  });
});
