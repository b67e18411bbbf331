// The traffic that is planned from what a Service serves. Real Knative follows it in test/real.
import { describe, expect, it } from "vitest";
import { sameData } from "../../../src/core/data";
import { FIELD_MANAGER } from "../../../src/core/ownership";
import { UNKNOWN } from "../../../src/core/unknown";
import { lines } from "../support";
import { service } from "./support";

/** A Service after each of these updates, as Serving would leave it. A revision of the image `broken` never starts. */
function after(...updates: any[]) {
  let live: any = null;
  let revisionCount = 0;
  let previousTemplate;
  for (const args of updates) {
    const [{ metadata, spec }] = service(args, { live }).objects;
    const status = { ...live?.status };
    if (!sameData(spec.template, previousTemplate)) status.latestCreatedRevisionName = `hello-0000${++revisionCount}`;
    const hasFailed = args.image === "broken";
    if (!hasFailed) status.latestReadyRevisionName = status.latestCreatedRevisionName;
    status.conditions = [{ type: "ConfigurationsReady", status: hasFailed ? "False" : "True" }];
    const routed = (spec.traffic ?? [{ latestRevision: true, percent: 100 }]).map((target) => ({
      ...target,
      revisionName: target.revisionName ?? status.latestReadyRevisionName,
    }));
    const failedRevision = hasFailed ? status.latestCreatedRevisionName : undefined;
    // Serving changes the route only once every target is ready.
    if (routed.every(({ revisionName }) => revisionName && revisionName !== failedRevision)) status.traffic = routed;
    previousTemplate = spec.template;
    const stored = structuredClone(spec.template);
    stored.spec.containers[0].name = "user-container";
    const managedFields = [{ manager: FIELD_MANAGER, fieldsV1: { "f:spec": spec.traffic ? { "f:traffic": {} } : {} } }];
    live = { metadata: { ...metadata, managedFields }, spec: { ...spec, template: stored }, status };
  }
  return live;
}

/** Such as "1 90, latest 10 new": 90 percent to hello-00001, and 10 to the latest revision, with the tag `new`. */
const shares = (traffic = [{ percent: 100 }] as any[]) =>
  traffic
    .map(({ revisionName = "-latest", percent, tag }) =>
      [revisionName.replace(/.*-0*/, ""), percent, tag].filter((part) => part !== undefined).join(" "),
    )
    .join(", ");

/** The args of one update: a version of the image, and the canary's percent and tag, if it has a canary. */
const v = (version: number | "broken", percent?: number, tag?: string) => ({
  image: version === "broken" ? version : `app:${version}`,
  canary: percent === undefined ? undefined : { percent, tag },
});

it.each([
  ["a first deploy", [v(1, 10, "new")], "latest 100 new"],
  ["the edit after a first deploy", [v(1, 10), v(2, 10)], "1 90, latest 10"],
  ["an edit of it that only removes a field", [{ ...v(1, 10), args: ["-v"] }, v(1, 10)], "1 90, latest 10"],
  ["the fix of a first deploy that failed", [v("broken", 10), v(2, 10)], "latest 100"],
  ["a canary", [v(1), v(2, 10, "new")], "1 90, latest 10 new"],
  ["a larger share", [v(1), v(2, 10), v(2, 60)], "1 40, latest 60"],
  ["an edit of a canary that has most requests", [v(1), v(2, 60), v(3, 60)], "1 40, latest 60"],
  ["the way back from all requests", [v(1), v(2, 100), v(2, 10)], "1 90, latest 10"],
  ["a promotion", [v(1), v(2, 10), v(2)], "latest 100"],
  ["a second canary", [v(1), v(2, 10), v(2), v(3, 10)], "2 90, latest 10"],
  ["an abort", [v(1), v(2, 10), v(2, 0)], "1 100"],
  ["a canary that has only its tag", [v(1), v(2, 0, "new")], "1 100, latest 0 new"],
  ["the abort of a canary that failed", [v(1), v("broken", 10, "new"), v("broken", 0, "new")], "1 100"],
  ["a revert of a canary, which must not get all requests meanwhile", [v(1), v(2, 10), v(1)], "3 100"],
  ["the edit after that", [v(1), v(2, 10), v(1), v(4)], "latest 100"],
  ["a canary after an aborted one, which must get no request meanwhile", [v(1), v(2, 0), v(3, 10)], "1 90, 3 10"],
  ["the way back from a promotion that failed", [v(1), v(2, 60), v("broken"), v(2, 60)], "1 40, latest 60"],
  ["the fix of a promotion that failed", [v(1), v(2, 10), v("broken"), v(4)], "4 100"],
  [
    "the end of a rollback by hand",
    [v(1), v(2), { ...v(2), traffic: [{ revision: "hello-00001", percent: 100 }] }, v(3)],
    "3 100",
  ],
])("splits the requests for %s, and the same when run again", (_, updates, expected) => {
  const live = after(...updates);

  expect(shares(live.spec.traffic)).toBe(expected);
  const again = after(...updates, updates.at(-1));
  expect([again.spec, again.metadata]).toEqual([live.spec, live.metadata]);
});

it("does not guess the stable revision without the cluster", () => {
  const previous = { name: "hello", namespace: "default" };

  expect(service(v(2, 10), { previous }).objects[0].spec.traffic).toBe(UNKNOWN);
  expect(lines(service(v(2, 10), { previous, observed: { writesNothing: false } }).problems)).toEqual([
    expect.stringMatching(/^error canary: the cluster is not read/),
  ]);
});

describe("a revision that is named by hand", () => {
  const named = { revisionName: "hello-blue" };
  const problemsOf = (args) => lines(service({ ...named, ...args }, { live: after(named) }).problems);

  it("keeps its name only while nothing changes", () => {
    expect(problemsOf({})).toEqual([]);
    expect(problemsOf({ image: "app:2", revisionName: "hello-green" })).toEqual([]);
    expect(problemsOf({ image: "app:2" })).toEqual([
      expect.stringMatching(/^error revisionName: this edit changes the revision hello-blue.*new name/),
    ]);
  });

  it("is routed anew with Serving's defaults repeated, which it would not add again", () => {
    const traffic = [{ latest: true, percent: 100, tag: "a" }];
    const { problems, objects } = service({ ...named, traffic }, { live: after(named) });

    expect(problems).toEqual([]);
    expect(objects[0].spec.template.spec.containers).toEqual([{ image: "app:1", name: "user-container" }]);
  });
});
