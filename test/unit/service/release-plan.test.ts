// Which update releases a revision, and how it says so. test/real/applications/verified.ts has releases on real Knative.
import { describe, expect, it } from "vitest";
import { describeTraffic, trafficIn } from "../../../src/apps/serving/held";
import { withRecord } from "../../../src/apps/serving/release/record";
import { isData, sameData } from "../../../src/core/data";
import { judge } from "../../../src/core/judge";
import { ANNOTATIONS, FIELD_MANAGER } from "../../../src/core/ownership";
import { UNKNOWN } from "../../../src/core/unknown";
import { FORBIDDEN } from "../../../src/kube/errors";
import { service } from "./support";

const SMOKE = { smokeTests: [{ path: "/" }] };
const OTHER_SMOKE = { smokeTests: [{ path: "/other" }] };
const STEPS = { canary: { steps: [5, 25, 50] } };
const PROBE = { livenessProbe: { path: "/" } };
const v = (version: number, checks: object = SMOKE) => ({ image: `app:${version}`, ...checks });

function plan(args: object, live, { release = {}, ...given }: any = {}) {
  const seen = { revisions: { get: () => FORBIDDEN }, release };
  const { objects, problems, waivers } = service(args, { live, observed: { cluster: { seen } }, ...given });
  const errors = judge(problems, { waivers, circumstances: [] }).filter(({ level }) => level === "error");
  return { main: objects[0], errors: errors.map(({ id }) => id) };
}

const fieldsOf = (value) =>
  isData(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)])) : {};

/** Writes what the patches of a release write at its end. */
const ends = (verdict, traffic: any[], failedCheck?) => (live) => {
  const { annotations } = live.metadata;
  const release = annotations[ANNOTATIONS.release];
  const revision = live.status.latestCreatedRevisionName;
  annotations[ANNOTATIONS.releases] = withRecord(live, { revision, verdict, reason: "", at: "", release, failedCheck });
  annotations[ANNOTATIONS.releaseTraffic] = JSON.stringify({ release, traffic });
  live.spec.traffic = traffic;
};
const TO_FIRST = [{ revisionName: "hello-00001", percent: 100 }];
const passes = ends("verified", [{ percent: 100 }]);
const fails = ends("failed", TO_FIRST, "smokeTests");
const pinned = (live) => void (live.spec.traffic = TO_FIRST);

/** A Service after these events: an update's args, or a function that edits it. */
function after(events: any[]) {
  let live: any = null;
  let count = 0;
  for (const event of events) {
    if (typeof event === "function") event(live);
    else {
      const { metadata, spec } = plan(event, live).main;
      if (!sameData(spec.template, live?.spec.template)) count++;
      const annotations = { ...live?.metadata.annotations, ...metadata.annotations, "knative-stack/owner": "urn" };
      const managedFields = [{ manager: FIELD_MANAGER, fieldsV1: fieldsOf({ metadata, spec }) }];
      const generation = (live?.metadata.generation ?? 0) + 1;
      live = { metadata: { ...metadata, annotations, managedFields, generation }, spec };
    }
    const newest = `hello-0000${count}`;
    const traffic = trafficIn(live.spec).map((target) => ({
      ...target,
      latestRevision: !target.revisionName,
      revisionName: target.revisionName ?? newest,
    }));
    live.status = { latestCreatedRevisionName: newest, latestReadyRevisionName: newest, traffic };
  }
  return live;
}

/** What the last of the events plans. */
const planOf = (events: any[], given = {}) => plan(events.at(-1), after(events.slice(0, -1)), given);

const FIRST = [v(1), passes];
const FAILED = [...FIRST, v(2), fails];

describe("an update", () => {
  it.each([
    ["a new template", [...FIRST, v(2)]],
    ["a new template with only a liveness probe", [v(1, {}), v(2, PROBE)]],
    ["a release that was not finished", [...FIRST, v(2), v(2)]],
    ["a mended app", [...FAILED, v(3)]],
    ["an edit of the check that has failed", [...FAILED, v(2, OTHER_SMOKE)]],
    ["a waived failure", [...FAILED, v(2, { ...SMOKE, skipChecks: ["failed-release:hello-00002"] })]],
  ])("releases for %s, and first keeps the traffic where it is", (_, events) => {
    const { main, errors } = planOf(events);

    expect([Boolean(main.release), errors]).toEqual([true, []]);
    expect(trafficIn(main.spec)).toEqual([...TO_FIRST, { percent: 0 }]);
  });

  it.each([
    ["a Service without checks", [v(1, {}), v(2, {})], "100% latest"],
    ["an unchanged Service", [...FIRST, v(1)], "100% latest"],
    ["a new label", [...FIRST, v(1, { ...SMOKE, labels: { team: "a" } })], "100% latest"],
    ["an abort after a failure", [...FAILED, v(2, { ...SMOKE, canary: { percent: 0 } })], "100% hello-00001"],
    ["traffic that a person set during the release", [...FIRST, v(2), pinned, v(2)], "100% hello-00001"],
  ])("releases nothing for %s", (_, events, traffic) => {
    const { main, errors } = planOf(events);

    expect([main.release, errors, describeTraffic(trafficIn(main.spec))]).toEqual([undefined, [], traffic]);
  });

  it.each([
    ["the same program", v(2)],
    ["an edit of another check", v(2, { ...SMOKE, ...STEPS })],
    ["the removal of the check", v(2, {})],
    ["the waiver of another revision", v(2, { ...SMOKE, skipChecks: ["failed-release:hello-00001"] })],
  ])("is refused after a failed release, for %s", (_, args) => {
    const { main, errors } = planOf([...FAILED, args]);

    expect([main.release, errors]).toEqual([undefined, ["failed-release"]]);
  });

  it("plans what Pulumi's state has once a release has ended, and leaves the traffic alone", () => {
    const { main } = planOf([...FIRST, v(2), passes, v(2)]);

    expect([main.release, main.ignoreChanges]).toEqual([undefined, ["spec.traffic"]]);
    expect(main.metadata).toEqual(planOf([...FIRST, v(2)]).main.metadata);
  });

  it("leaves a Service with a liveness probe as an earlier version of this package wrote it", () => {
    const withoutId = (live) => void delete live.metadata.annotations[ANNOTATIONS.release];
    const { main } = planOf([v(1, PROBE), withoutId, v(1, PROBE)]);

    expect([main.release, main.ignoreChanges]).toEqual([undefined, undefined]);
    expect(Object.keys(main.metadata.annotations ?? {}).filter((key) => key.includes("release"))).toEqual([]);
  });

  it("needs the proxy only where it releases", () => {
    const errorsOf = (args) => planOf([...FIRST, args], { release: { blocked: "a mesh" } }).errors;

    expect([errorsOf(v(1)), errorsOf(v(2))]).toEqual([[], ["cannot-verify"]]);
  });

  it("keeps secrets out of the release's id", () => {
    const args = (token: string) => v(1, { args: [token], smokeTests: [{ path: "/", headers: { key: token } }] });
    const idOf = (token: string, masked?) =>
      plan(args(token), null, { masked }).main.metadata.annotations[ANNOTATIONS.release];

    expect(idOf("one", args(UNKNOWN))).toMatch(/^\w{8}\.\w{8}\.0\.0$/);
    expect(idOf("one", args(UNKNOWN))).toBe(idOf("two", args(UNKNOWN)));
    expect(idOf("one")).not.toBe(idOf("two"));
  });
});

it.each([
  [
    [v(1)],
    "the revision must pass 1 smoke test (GET /). No other revision takes the requests meanwhile, so a failure only fails the update.",
  ],
  [[v(1, STEPS)], "no other revision serves, so there are no steps."],
  [[...FIRST, v(2, PROBE)], "the newest revision must pass its liveness probe while the traffic stays as it is."],
  [
    [...FIRST, v(2, { ...SMOKE, ...STEPS })],
    "the newest revision must pass 1 smoke test (GET /) while the traffic stays as it is. It then gets 5%, 25% and 50% of the requests for 60 s each, 3 min in all, and then 100%. The traffic goes back to hello-00001 if the share of failed requests is more than 1 percentage point above that revision's.",
  ],
  [[...FIRST, v(2, { canary: { steps: UNKNOWN } })], "It goes through steps that are not known yet."],
])("announces release %#", (events, text) => {
  expect(planOf(events).main.release.announcement).toBe(`Release of hello: ${text}`);
});
