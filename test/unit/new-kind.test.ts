// A kind that the product lacks is one record and a class of a few lines, as docs/contributing.md says.
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { KnativeSequence, KnativeService } from "../../src";
import { appFields } from "../../src/apps/shared/args";
import { deploy } from "../../src/apps/components/deploy";
import { optionsFor } from "../../src/apps/components/links";
import { destination } from "../../src/apps/shared/destination";
import { eventingKind, SINK_REQUIRED } from "../../src/apps/eventing/shared/record";
import { FIELDS } from "../../src/catalog/spec-fields";
import { summarize } from "../../src/cli/summary";
import { parsePreview } from "../../src/cli/summary/preview";
import { typeToken } from "../../src/core/component";
import { fields, text } from "../../src/core/shapes";
import { untilFinished } from "../../src/engine/completion";

vi.mock("../../src/apps/kinds", async (original) => {
  const REDIS_SOURCE = {
    className: "KnativeRedisSource",
    apiVersion: "sources.knative.dev/v1alpha1",
    kind: "RedisStreamSource",
  };
  return { APP_KINDS: [...(await original<any>()).APP_KINDS, REDIS_SOURCE] };
});

const REDIS_SOURCE = eventingKind({
  className: "KnativeRedisSource",
  apiVersion: "sources.knative.dev/v1alpha1",
  kind: "RedisStreamSource",
  plural: "redisstreamsources",
  shape: fields({ ...appFields, stream: text, sink: destination }),
  fields: { stream: "string", sink: FIELDS.Destination },
  required: SINK_REQUIRED,
  outputs: {},
});

class RedisSource extends pulumi.ComponentResource {
  constructor(name, args, opts = {}) {
    super(typeToken(REDIS_SOURCE.className), name, {}, optionsFor(REDIS_SOURCE as never, args, opts));
    Object.assign(this, deploy(this, REDIS_SOURCE, name, args, opts));
  }
}

let inputs: Record<string, any>;

beforeEach(async () => {
  inputs = {};
  const newResource = (args) => ({ id: args.name, state: (inputs[args.name] = args.inputs) });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) });
});

afterEach(() => pulumi.runtime.disconnect());

it("takes a resource as a destination, and gives its object the owner annotation", async () => {
  const steps = new KnativeSequence("steps", { steps: [new KnativeService("app", { image: "app:1" })] });
  await untilFinished(new RedisSource("orders", { stream: "orders", sink: steps }));

  expect(inputs["orders-redisstreamsource"]).toMatchObject({
    metadata: { annotations: { "knative-stack/owner": expect.stringMatching(/KnativeRedisSource::orders$/) } },
    spec: { stream: "orders", sink: { ref: { kind: "Sequence", name: "steps", namespace: "default" } } },
  });
});

it("has its args and its destinations checked", () => {
  expect(() => new RedisSource("a", { sink: "second", steam: "a" })).toThrow(
    /^KnativeRedisSource found 2 problems:\n {2}steam: .*\n.*Did you mean "stream".*\n {2}sink: this is neither an object nor a whole URL/,
  );
});

it("is in a summary once it is in the list of kinds", () => {
  const parent = "urn:pulumi:a::b::knative-stack:index:KnativeRedisSource::orders";
  const urn = parent.replace("::orders", "$kubernetes:sources.knative.dev/v1alpha1:RedisStreamSource::orders-source");
  const steps = [
    { op: "create", urn, newState: { parent, inputs: { metadata: { name: "orders", namespace: "shop" } } } },
  ];
  const { markdown } = summarize(parsePreview(JSON.stringify({ steps, changeSummary: {} }), "preview"));

  expect(markdown).toContain("- Creates RedisStreamSource `shop/orders`");
});
