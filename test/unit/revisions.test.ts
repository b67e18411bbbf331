import { expect, it } from "vitest";
import { readRevisionsBehind } from "../../src/stack/cluster/revisions";

const metadata = { namespace: "default", labels: { "serving.knative.dev/revision": "hello-00001" } };
const activators = [
  { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" }, status: { podIP: "192.0.2.1" } },
  { metadata: {}, status: { podIP: "192.0.2.2" } },
];
const endpoint = (address, ready = true) => ({ addresses: [address], conditions: { ready } });

it.each([
  ["an activator that drains", [endpoint("192.0.2.1"), endpoint("192.0.2.2")], ["default/hello-00001"]],
  ["the new activator alone", [endpoint("192.0.2.1", false), endpoint("192.0.2.2")], []],
  ["nothing", null, []],
])("knows whether a revision is behind, where its route leads to %s", async (_, endpoints, behind) => {
  const list = async (path) =>
    path.includes("/pods") ? activators : path.includes("/endpointslices") ? [{ metadata, endpoints }] : [];

  expect(await readRevisionsBehind({ list } as never, "knative-serving", false)).toEqual(behind);
});
