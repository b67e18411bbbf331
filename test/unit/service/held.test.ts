// What an update plans for traffic that a person has set. test/real/applications/held.ts has the same on real Knative.
import { describe, expect, it } from "vitest";
import { isHeld, withTrafficNoted } from "../../../src/apps/serving/held";
import { isData, sameData } from "../../../src/core/data";
import { judge } from "../../../src/core/judge";
import { FIELD_MANAGER } from "../../../src/core/ownership";
import { UNKNOWN } from "../../../src/core/unknown";
import { service } from "./support";

const NOTE = "knative-stack/traffic";
const OWNER = "knative-stack/owner";

/** "1 90, latest 10 new" is 90 percent to hello-00001, and 10 to the latest revision, with the tag `new`. */
const targets = (text: string) =>
  text.split(", ").map((target) => {
    const [name, percent, tag] = target.split(" ");
    return { ...(name !== "latest" && { revisionName: `hello-0000${name}` }), percent: Number(percent), tag };
  });
const shares = (traffic = [{ percent: 100 }] as any[]) =>
  traffic
    .map(({ revisionName = "-latest", percent, tag = "" }) => `${revisionName.replace(/.*-0*/, "")} ${percent} ${tag}`)
    .map((text) => text.trim())
    .join(", ");

const v = (version: number, more = {}) => ({ image: `app:${version}`, ...more });
const canary = (percent: number) => ({ canary: { percent } });
const own = (text: string) => ({
  traffic: targets(text).map(({ revisionName: revision, ...rest }) => ({ revision, latest: !revision, ...rest })),
});
const LABEL = { labels: { team: "a" } };
const NAMES = { contentNames: { ConfigMap: "hello-files-1" } };

const fieldsOf = (value) =>
  isData(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)])) : {};

const withoutNote = (live) => void delete live.metadata.annotations[NOTE];
const notOurs = (live) => void (live.metadata.annotations = {});

/** A Service after these events: an update's args, the text of traffic that a person sets, or a function that edits it. */
function after(...events: any[]) {
  let live: any = null;
  let count = 0;
  for (const event of events) {
    if (typeof event === "function") event(live);
    else if (typeof event === "string") {
      live.spec.traffic = targets(event);
      delete live.metadata.managedFields[0].fieldsV1["f:spec"]["f:traffic"];
    } else {
      const [{ metadata, spec }] = service(event, { live, ...NAMES }).objects;
      if (!sameData(spec.template, live?.spec.template)) count++;
      const annotations = { ...metadata.annotations, [OWNER]: "urn" };
      // As for kubectl's fields, even traffic that is left alone passes to our field manager.
      const fieldsV1 = {
        "f:metadata": { "f:annotations": { [`f:${NOTE}`]: {} } },
        "f:spec": { "f:template": fieldsOf(spec.template), ...(spec.traffic && { "f:traffic": {} }) },
      };
      live = { metadata: { ...metadata, annotations, managedFields: [{ manager: FIELD_MANAGER, fieldsV1 }] }, spec };
    }
    const newest = `hello-0000${count}`;
    const traffic = (live.spec.traffic ?? [{ percent: 100 }]).map((target) => ({
      ...target,
      latestRevision: !target.revisionName,
      revisionName: target.revisionName ?? newest,
    }));
    live.status = { latestCreatedRevisionName: newest, latestReadyRevisionName: newest, traffic };
  }
  return live;
}

/** What the last of the events plans. */
function planOf(events: any[], given: object = NAMES) {
  const { objects, problems, waivers } = service(events.at(-1), { live: after(...events.slice(0, -1)), ...given });
  const levels = judge(problems, { waivers, circumstances: [] }).map(({ id, level }) => `${id} ${level}`);
  return { main: objects[0], levels, problems };
}

const WARNS = ["held-traffic warning"];
const REFUSED = ["held-traffic error"];

describe("an update", () => {
  it.each([
    ["a pin", [v(1), v(2), "1 100", v(2, LABEL)], "1 100", "latest 100"],
    ["a pin that an update has taken over", [v(1), v(2), "1 100", v(2, LABEL), v(2)], "1 100", "latest 100"],
    ["a pin during a canary", [v(1), v(2, canary(10)), "1 100", v(2, canary(10))], "1 100", "1 90, latest 10"],
    ["the same with a larger share", [v(1), v(2, canary(10)), "1 100", v(2, canary(60))], "1 100", "1 90, latest 10"],
    ["a pin and an abort", [v(1), v(2), v(3, canary(10)), "1 100", v(3, canary(0))], "1 100", "2 100"],
    ["a pin after an abort", [v(1), v(2), v(3, canary(0)), "1 100", v(3, canary(0))], "1 100", "2 100"],
    ["a pin of the canary", [v(1), v(2, canary(10)), "2 100", v(2)], "2 100", "1 90, latest 10"],
    ["an edit of `traffic`", [v(1), v(2), "1 100", v(2, own("1 50, latest 50"))], "1 100", "1 50, latest 50"],
    ["a revision that is to get nothing", [v(1), v(2), "1 100", v(3, own("2 100"))], "1 100", "2 100"],
    ["a pin without a note", [v(1), v(2), withoutNote, "1 100", v(2, LABEL), v(2)], "1 100", "latest 100"],
    [
      "the same of a canary",
      [v(1), v(2, canary(10)), withoutNote, "1 100", v(2, canary(10))],
      "1 100",
      "1 90, latest 10",
    ],
    ["a split that is adopted", [v(1), v(2), notOurs, "1 80, 2 20", v(2)], "1 80, 2 20", "latest 100"],
  ])("leaves the traffic, and warns, for %s", (_, events, left, toResume) => {
    const { main, levels } = planOf(events);

    expect([levels, main.ignoreChanges, shares(main.spec.traffic)]).toEqual([WARNS, ["spec.traffic"], left]);
    expect(shares(JSON.parse(main.metadata.annotations[NOTE])) || "latest 100").toBe(toResume);
    expect(isHeld(after(...events))).toBe(true);
  });

  it.each([
    ["a new image", [v(1), v(2), "1 100", v(3)]],
    ["a new image that would get a part", [v(1), v(2), "1 50, latest 50", v(3)]],
    ["a new image without a note", [v(1), v(2), withoutNote, "1 100", v(3)]],
    ["the removal of a field", [v(1), v(2, { args: ["-v"] }), "1 100", v(2)]],
    ["the removal of an annotation", [v(1), v(2, { scale: { min: 1 } }), "1 100", v(2)]],
    ["the revert of a canary", [v(1), v(2, canary(10)), "1 100", v(1)]],
    ["a share in `traffic`", [v(1), v(2), "1 100", v(3, own("1 90, latest 10"))]],
  ])("is refused for %s", (_, events) => {
    expect(planOf(events).levels).toEqual(REFUSED);
  });

  it.each([
    ["a program that asks for the pin", [v(1), v(2), "1 100", v(2, own("1 100"))], "1 100"],
    ["an abort of the canary", [v(1), v(2, canary(10)), "1 100", v(2, canary(0))], "1 100"],
    ["a promotion by hand and in the program", [v(1), v(2, canary(10)), "latest 100", v(3)], "latest 100"],
    ["a pin that was taken back", [v(1), v(2), "1 100", "latest 100", v(3)], "latest 100"],
    ["a canary's split that was put back", [v(1), v(2, canary(10)), "latest 10, 1 90", v(2)], "latest 100"],
    ["an added tag", [v(1), v(2), "latest 100, 1 0 old", v(3)], "latest 100, 1 0 old"],
    ["a tag on latest", [v(1), "latest 100 now", v(2, canary(10))], "1 90, latest 10, latest 0 now"],
    ["an added tag and no revision", [v(1), v(2), "latest 100, 1 0 old", v(2, LABEL)], "latest 100, 1 0 old"],
    ["our canary without a note", [v(1), v(2, canary(10)), withoutNote, v(2, canary(60))], "1 40, latest 60"],
    ["our `traffic` without a note", [v(1), v(2, own("1 100")), withoutNote, v(2)], "latest 100"],
    ["an adoption with `traffic`", [v(1), v(2), notOurs, "1 80, 2 20", v(2, own("1 50, 2 50"))], "1 50, 2 50"],
  ])("holds nothing for %s, and plans the same when run again", (_, events, expected) => {
    const { main, levels } = planOf(events);
    const again = planOf([...events, events.at(-1)]).main;

    expect([levels, shares(main.spec.traffic), isHeld(after(...events))]).toEqual([[], expected, false]);
    expect([again.metadata, shares(again.spec.traffic), !again.spec.traffic]).toEqual([
      main.metadata,
      expected,
      !main.spec.traffic,
    ]);
  });

  it("makes the held revision the stable one of a canary, and says so", () => {
    const events = [v(1), v(2), v(3, canary(10)), "1 100", v(4, canary(10))];
    const { main, levels, problems } = planOf(events);

    expect([levels, main.ignoreChanges, shares(main.spec.traffic)]).toEqual([WARNS, undefined, "1 90, 4 10"]);
    expect(problems[0].fix).toBe("This update's canary ends the hold, with hello-00001 as its stable revision.");
    expect(isHeld(after(...events))).toBe(false);
  });

  it("leaves the traffic to another tool where the check is waived", () => {
    const { main, levels } = planOf([v(1), v(2), "1 100, latest 0", v(3, { skipChecks: ["held-traffic"] })]);

    expect([levels, main.ignoreChanges]).toEqual([[], ["spec.traffic"]]);
  });

  it("only warns while it is not known whether there is a new revision", () => {
    expect(planOf([v(1), v(2), "1 100", { image: UNKNOWN }]).levels).toEqual(WARNS);
  });

  it("is refused for files only once they turn out to be new", () => {
    const files = { files: { "/etc/a": "one" } };
    const events = [v(1), v(2, files), "1 100", v(2, files)];

    expect(planOf(events).levels).toEqual(WARNS);
    expect(planOf(events).main.ignoreChanges).toEqual(["spec.traffic"]);
    expect(planOf(events, { contentNames: { ConfigMap: "hello-files-2" } }).levels).toContain(REFUSED[0]);
  });

  it("fails in the end where the traffic was pinned while its revision started", () => {
    const { checkReady } = planOf([v(1), v(2)]).main;

    expect(checkReady(after(v(1), v(2)))).toEqual([]);
    expect(checkReady(after(v(1), v(2), "1 100"))[0].cause).toContain("so hello-00002 does not get the requests");
  });

  it.each([[v(2)], [v(2, canary(10))], [v(2, own("1 100"))]])("gives an unchanged Service no note: %j", (args) => {
    expect(planOf([v(1), args, withoutNote, args]).main.metadata.annotations?.[NOTE]).toBeUndefined();
  });
});

it("does not take a person's tag for the program's when a write is noted twice", () => {
  const { main } = planOf([v(1), v(2), "latest 100, 1 0 old", v(3)]);

  expect(withTrafficNoted(main)).toEqual(main);
});
