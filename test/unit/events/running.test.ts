// What is observed and planned for an object of Eventing's that runs.
import { expect, it } from "vitest";
import { observe } from "../../../src/apps/pipeline/observe";
import { parse } from "../../../src/apps/pipeline/parse";
import { render } from "../../../src/apps/pipeline/render";
import { PLAIN_PROVIDER } from "../../../src/core/ownership";
import { UNKNOWN } from "../../../src/core/unknown";
import { app, LEAST_ARGS, recordOf } from "./support";

const identity = { urn: "urn:pulumi:dev::shop::a:b:C::app", aliases: [], provider: PLAIN_PROVIDER };

it.each([
  ["PT5S", false],
  ["PT9S", true],
])("reads Eventing's flags for a Subscription with the timeout %s only if that is an edit", async (timeout, isRead) => {
  const kind = recordOf("Subscription");
  const { channel, subscriber } = LEAST_ARGS.Subscription;
  const live = {
    metadata: { name: "app", annotations: { "knative-stack/owner": identity.urn } },
    spec: { channel, subscriber: { uri: subscriber }, delivery: { retry: 3, timeout: "PT5S" } },
  };
  const client: any = {
    find: async (ref) => (ref.kind === "Subscription" ? live : undefined),
    list: async () => [],
    get: async () => ({}),
    resourceOf: async () => "served",
    unlessForbidden: () => undefined,
  };
  // The reference of a KnativeChannel has a namespace, and the stored one has none.
  const args = { channel: { ...channel, namespace: "shop" }, subscriber, delivery: { retry: 3, timeout } };
  const rendered = render(kind, parse(kind, args), { resourceName: "app", defaultNamespace: "shop" });

  const { cluster } = await observe(kind, rendered, client, identity, {} as never);

  expect(cluster?.config !== undefined).toBe(isRead);
});

it.each([
  ["the same dead-letter sink", "http://dead.shop", {}, ["no-retries"]],
  ["one that is not known yet", UNKNOWN, {}, []],
  ["one that is masked, so that the real args' warning has its words", UNKNOWN, { isMasked: true }, ["no-retries"]],
])("judges a Trigger that runs without retries, with %s", (_, deadLetter, facts, ids) => {
  const live = { metadata: {}, spec: { broker: "events", delivery: { deadLetterSink: { uri: "http://dead.shop" } } } };

  const { problems } = app("Trigger", { delivery: { deadLetter } }, { ...facts, live });

  expect(problems.map(({ id }) => id)).toEqual(ids);
});
