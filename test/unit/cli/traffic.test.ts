// Which traffic `rollback` and `resume` choose, and how they write it. test/real/applications/held.ts has them on real Knative.
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { resumptionOf, rollbackOf } from "../../../src/cli/traffic/choice";
import { serve } from "../support";
import { command, kubeconfigFor } from "./command";

/** "1 90, latest 10 new" is 90 percent to web-1, and 10 to the latest revision, with the tag `new`. */
const targets = (list: string) =>
  list.split(", ").map((target) => {
    const [name, percent, tag] = target.split(" ");
    return { ...(name !== "latest" && { revisionName: `web-${name}` }), percent: Number(percent), ...(tag && { tag }) };
  });

const ready = (type: string, status = "True") => [{ type, status }];

/** Each revision is `active`, `pending`, `starting`, or the second at which it left the route. */
function history(states: (string | number)[], noted: string | null, { held = "", canary = false, failed = 0 } = {}) {
  const revisions = states.map((state, index) => ({
    metadata: {
      name: `web-${index + 1}`,
      labels: {
        "serving.knative.dev/configurationGeneration": String(index + 1),
        "serving.knative.dev/routingState":
          { active: "active", starting: "active", pending: "pending" }[state] ?? "reserve",
      },
      annotations: { "serving.knative.dev/routingStateModified": new Date(1000 * (Number(state) || 0)).toISOString() },
    },
    status: { conditions: ready("Ready", state === "starting" ? "Unknown" : "True"), actualReplicas: 1 },
  }));
  const latestReady = `web-${states.findLastIndex((state) => state !== "starting") + 1}`;
  const traffic = targets(held || noted || "latest 100");
  const releases = [{ revision: `web-${failed}`, verdict: "failed", reason: "7 of 7 failed" }];
  const annotations = {
    ...(noted && { "knative-stack/traffic": JSON.stringify(targets(noted)) }),
    ...(canary && { "knative-stack/template": "digest" }),
    "knative-stack/releases": JSON.stringify({ releases }),
  };
  const status = {
    latestCreatedRevisionName: `web-${states.length}`,
    latestReadyRevisionName: latestReady,
    traffic: traffic.map((target) => ({ revisionName: latestReady, ...target })),
    conditions: ready("RoutesReady"),
  };
  const metadata = { name: "web", namespace: "shop", resourceVersion: "7", annotations };
  return { live: { metadata, spec: { traffic }, status }, revisions } as any;
}

describe("rollback", () => {
  const canary = true;

  it.each([
    ["the revision before", history([10, 20, "active"], "latest 100"), "2 100"],
    ["one further in a second rollback", history([10, "active", 30], "latest 100", { held: "2 100" }), "1 100"],
    ["the one before an aborted canary", history([30, 20, "active"], "latest 100"), "1 100"],
    ["the one before a reverted canary", history([29, 30, "active"], "3 100", { canary }), "1 100"],
    ["the one before a revision that never served", history([10, "pending", "active"], "latest 100"), "1 100"],
    ["the one before a failed release", history([10, 20, "active"], "latest 100", { failed: 2 }), "1 100"],
    ["a canary's stable revision", history([10, "active", "active"], "2 90, latest 10", { canary }), "2 100"],
    ["the same at 100 percent", history(["active", 20, "active"], "1 0, latest 100", { canary }), "1 100"],
    ["the same while the canary is tested", history([10, "active", "active"], "2 100, 3 0"), "2 100"],
    ["the same where it has only a tag", history([10, "active", "active"], "2 100, latest 0 new", { canary }), "2 100"],
    ["the one that serves while another starts", history([10, "active", "starting"], "latest 100"), "2 100"],
    [
      "the older one of a person's split",
      history([10, "active", "active"], "latest 100", { held: "3 50, 2 50" }),
      "2 100",
    ],
    ["blue, and keeps the tags", history(["active", "active"], "1 0 blue, 2 100 green"), "1 100, 1 0 blue, 2 0 green"],
  ])("goes to %s", (_, given, expected) => {
    expect(rollbackOf(given).traffic).toEqual(targets(expected));
  });

  it("refuses a Service with one revision, and a revision that the Service lacks", () => {
    expect(() => rollbackOf(history(["active"], "latest 100"))).toThrow("web-1 serves now, and no older revision");
    expect(() => rollbackOf(history(["active"], "latest 100"), { to: "wbe-1" })).toThrow('web has no revision "wbe-1"');
  });

  it("notes the traffic from before, where there is no note", () => {
    expect(rollbackOf(history([10, "active"], null))).toEqual({ traffic: targets("1 100"), note: [] });
  });
});

describe("resume", () => {
  it("writes the noted traffic, which keeps a failed revision out, and keeps a person's tag", () => {
    const { live } = history(["active", 20, 10], "2 100", { held: "1 100 old", failed: 3 });

    expect(resumptionOf(live).traffic).toEqual(targets("2 100, 1 0 old"));
  });

  it("refuses traffic that leads to a failed revision", () => {
    const { live } = history(["active", 20], "latest 100", { held: "1 100", failed: 2 });

    expect(() => resumptionOf(live)).toThrow("leads to web-2, whose release has failed: 7 of 7 failed");
  });

  it("does not guess without a note", () => {
    const { live } = history(["active", 20], null, { held: "1 100" });

    expect(() => resumptionOf(live)).toThrow("add --latest");
    expect(resumptionOf(live, true).traffic).toEqual(targets("latest 100"));
  });
});

describe("the write", () => {
  /** Runs `rollback` on a server that gives each PATCH the status code from `onPatch`, and never changes its route. */
  async function rollback(onPatch: (given: any, patch: any) => number) {
    const given = history([10, 20, "active"], "latest 100");
    const patches: any[] = [];
    const { url } = await serve(async (request, response) => {
      const path = String(request.url).split("?")[0];
      if (request.method === "PATCH") {
        patches.push(JSON.parse(await text(request)));
        const code = onPatch(given, patches.at(-1));
        return void response.writeHead(code).end(JSON.stringify(code === 200 ? given.live : { message: "no" }));
      }
      const body = path.endsWith("/web") ? given.live : path.endsWith("/revisions") && { items: given.revisions };
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body || {}));
    });
    return { patches, ...(await command("rollback", "web", "-n", "shop", "--timeout", "0", ...kubeconfigFor(url))) };
  }

  it("is tried anew after a conflict, and exits with 3 where the route does not follow", async () => {
    const { patches, code, stderr } = await rollback(({ live }, { metadata, spec }) => {
      if (metadata.resourceVersion !== (live.metadata.resourceVersion = "8")) return 409;
      Object.assign(live, { spec }).metadata.generation = 2;
      return 200;
    });

    expect(patches.map(({ metadata }) => metadata.resourceVersion)).toEqual(["7", "8"]);
    expect([code, stderr]).toEqual([
      3,
      expect.stringContaining("is written, and is not served: its route is not ready"),
    ]);
  });

  it("does not go further back where someone else has just rolled back", async () => {
    const { patches, code, stderr } = await rollback((given) => {
      Object.assign(given, history([10, "active", 30], "latest 100", { held: "2 100" }));
      return 409;
    });

    expect([patches.length, code, stderr]).toEqual([1, 1, expect.stringContaining("nothing was written")]);
  });

  it.each([409, 500])("advises a command that reaches the same cluster, after the answer %i", async (code) => {
    expect((await rollback(() => code)).stderr).toMatch(/knative-stack status .*--kubeconfig \S+ --context test\n/);
  });

  it("names the right that the user lacks", async () => {
    expect((await rollback(() => 403)).stderr).toContain("may patch services.serving.knative.dev in shop");
  });
});
