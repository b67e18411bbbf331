// A kind that the product lacks is one record and a class of a few lines, as docs/architecture.md says.
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { KnativeService } from "../../src";
import { appFields } from "../../src/apps/args";
import { deploy } from "../../src/apps/components/deploy";
import { optionsFor } from "../../src/apps/components/links";
import { destination } from "../../src/apps/destination";
import { defineKind } from "../../src/apps/kind";
import { summarize } from "../../src/cli/summary";
import { parsePreview } from "../../src/cli/summary/preview";
import { typeToken } from "../../src/core/component";
import { tidy } from "../../src/core/data";
import { overlay } from "../../src/core/merge";
import { fields, listOf, text } from "../../src/core/shapes";
import { untilFinished } from "../../src/engine/completion";

vi.mock("../../src/apps/kinds", async (original) => {
  const PING_SOURCE = { className: "KnativePingSource", apiVersion: "sources.knative.dev/v1", kind: "PingSource" };
  return { APP_KINDS: [...(await original<any>()).APP_KINDS, PING_SOURCE] };
});

const PING_SOURCE = defineKind({
  className: "KnativePingSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "PingSource",
  plural: "pingsources",
  shape: fields({ ...appFields, schedule: text, sink: destination }),
  readiness: { faults: /^NotFound$/ },
  render: ({ schedule, sink, spec }) => ({ spec: overlay(tidy({ schedule, sink }), spec) }),
  outputs: {},
});

const SEQUENCE = defineKind({
  ...PING_SOURCE,
  ...{ className: "KnativeSequence", apiVersion: "flows.knative.dev/v1", kind: "Sequence", addressable: true },
  shape: fields({ ...appFields, steps: listOf(destination) }),
  render: ({ steps }) => ({ spec: { steps } }),
});

const classOf = (kind) =>
  class extends pulumi.ComponentResource {
    constructor(name, args, opts = {}) {
      super(typeToken(kind.className), name, {}, optionsFor(kind, args, opts));
      Object.assign(this, deploy(this, kind, name, args, opts));
    }
  };
const [PingSource, Sequence] = [PING_SOURCE, SEQUENCE].map(classOf);

let inputs: Record<string, any>;

beforeEach(async () => {
  inputs = {};
  const newResource = (args) => ({ id: args.name, state: (inputs[args.name] = args.inputs) });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) });
});
afterEach(() => pulumi.runtime.disconnect());

it("takes a resource as a destination, also in a list and in an Output of one, and is one itself", async () => {
  const app = new KnativeService("app", { image: "app:1" });
  const steps = new Sequence("steps", { steps: pulumi.output([app, "http://last"]) });

  await untilFinished(new PingSource("tick", { schedule: "* * * * *", sink: steps }));

  expect(inputs["steps-sequence"].spec.steps).toMatchObject([
    { ref: { kind: "Service", name: "app" } },
    { uri: "http://last" },
  ]);
  expect(inputs["tick-pingsource"]).toMatchObject({
    metadata: {
      name: "tick",
      annotations: { "knative-stack/owner": expect.stringMatching(/KnativePingSource::tick$/) },
    },
    spec: {
      sink: { ref: { apiVersion: "flows.knative.dev/v1", kind: "Sequence", name: "steps", namespace: "default" } },
    },
  });
});

it("has its args and its destinations checked", () => {
  expect(() => new Sequence("a", { steps: ["http://first", "second"], step: 1 })).toThrow(
    /^KnativeSequence found 2 problems:\n {2}step: .*\n.*Did you mean "steps".*\n {2}steps\[1\]: this is neither an object nor a whole URL/,
  );
});

it("is in a summary once it is in the list of kinds", () => {
  const parent = "urn:pulumi:a::b::knative-stack:index:KnativePingSource::tick";
  const urn = parent.replace("::tick", "$kubernetes:sources.knative.dev/v1:PingSource::tick-pingsource");
  const steps = [
    { op: "create", urn, newState: { parent, inputs: { metadata: { name: "tick", namespace: "shop" } } } },
  ];

  const { markdown } = summarize(parsePreview(JSON.stringify({ steps, changeSummary: {} }), "preview"));

  expect(markdown).toContain("- Creates PingSource `shop/tick`");
});
