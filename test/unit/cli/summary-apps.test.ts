// What `summary` says of applications. test/real gives it a real preview.
import { expect, it } from "vitest";
import { objectTypesOf } from "../../../src/apps/shared/kind";
import { APP_KINDS } from "../../../src/apps/kinds";
import { planApp } from "../pipeline";
import { routesOf } from "../../../src/cli/flow/routes";
import { summarize } from "../../../src/cli/summary";
import { hiddenName } from "../../../src/cli/summary/facts";
import { COMPUTED, parsePreview, SECRET } from "../../../src/cli/summary/preview";
import { resourceTypeOf } from "../../../src/core/objects";
import { LEAST_ARGS, recordOf } from "../events/support";

const urnOf = (type: string, name: string) => `urn:pulumi:dev::project::${type}::${name}`;
const summary = (steps: object[], diagnostics: object[] = []) =>
  summarize(parsePreview(JSON.stringify({ steps, diagnostics, changeSummary: {} }), "file"));
const linesOf = (...steps: object[]) => summary(steps).markdown.match(/^ *- .*/gm) ?? [];
const to = (name: string) => ({ ref: { apiVersion: "serving.knative.dev/v1", kind: "Service", name } });

/** The step of an application's own object, from the args before and after. `context` is for the second. */
function step(kind: string, name: string, from?: object, after?: object, context = {}) {
  const record = recordOf(kind);
  const component = `knative-stack:index:${record.className}`;
  const stateOf = (args?: object, more = {}) => {
    const around = {
      resourceName: name,
      defaultNamespace: "shop",
      inheritedRetries: {},
      contentNames: { ConfigMap: `${name}-files-00000000` },
      ...more,
    };
    const [{ metadata, spec }] = planApp(
      record,
      { ...(LEAST_ARGS[kind] ?? { image: "app:1" }), ...args },
      around,
    ).objects;
    return args && { parent: urnOf(component, name), inputs: { metadata, spec } };
  };
  const [oldState, newState] = [stateOf(from), stateOf(after, context)];
  const op = !from ? "create" : !after ? "delete" : from === after ? "same" : "update";
  return { op, urn: urnOf(`${component}$${resourceTypeOf(record)}`, `${name}-object`), oldState, newState };
}

const split = (percent: number) => ({
  traffic: [
    { revision: "web-00001", percent: 100 - percent },
    { latest: true, percent },
  ],
});

it("does not send a new revision the requests while the traffic is held", () => {
  const update = step("Service", "web", {}, { image: "app:2" });
  Object.assign(update.newState!, { ignoreChanges: ["spec.traffic"] });

  expect(linesOf(update)[0]).toBe("- Updates Service `shop/web`: traffic stays as it was set outside the program");
});

it("puts the riskiest application first, and of each its riskiest fact", () => {
  expect(
    linesOf(
      step("Service", "new", undefined, { visibility: "cluster-local" }),
      step("Service", "web", {}, { image: "app:2", ...split(10) }),
      step(
        "Service",
        "orders",
        { scale: { min: 1 } },
        { image: "app:2", scale: { min: 0 }, env: [{ name: "KEY", value: "hunter2" }] },
      ),
      step("Service", "admin", { visibility: "cluster-local" }, {}),
      step("Service", "old", {}),
    ),
  ).toEqual([
    "- **Deletes Service `shop/old`**",
    "- Updates Service `shop/admin`: **becomes public**",
    "- Updates Service `shop/orders`: traffic 100% latest → **100% new revision**",
    "  - a new revision starts, for `image`, `env.KEY` and `scale`",
    "  - image `app:1` → `app:2`",
    "  - `scale.min` `1` → `0`",
    "- Updates Service `shop/web`: traffic 100% latest → 90% `web-00001`, 10% new revision",
    "  - a new revision starts, for `image`",
    "  - image `app:1` → `app:2`",
    "- Creates Service `shop/new`: cluster-local, with the image `app:1`",
  ]);
});

it.each([
  [split(10), {}, "traffic 90% `web-00001`, 10% latest → **100% latest**"],
  [split(10), split(50), "traffic 90% `web-00001`, 10% latest → 50% `web-00001`, 50% latest"],
  [{}, { visibility: "cluster-local" }, "**becomes cluster-local**, so calls from outside fail"],
  [{}, { labels: { team: "a" } }, "changes `labels`"],
  [{}, { redirectHttp: true }, "plain HTTP unset → `redirected`"],
])("starts no revision for %j to %j", (from, after, fact) => {
  expect(linesOf(step("Service", "web", from, after))).toEqual([`- Updates Service \`shop/web\`: ${fact}`]);
});

it("tells a change of files by their ConfigMap's new name", () => {
  const files = () => ({ files: { "/etc/a": "text" } });
  const changed = step("Service", "web", files(), files(), { contentNames: { ConfigMap: "web-files-11111111" } });

  expect(linesOf(changed)).toContain("  - a new revision starts, for `files`");
});

it("says what is not known yet, and shows neither side of a secret", () => {
  const withImage = (image: string) =>
    JSON.parse(JSON.stringify(step("Service", "web", {}, { image: "app:2" })).replace("app:2", image));

  expect(linesOf(withImage(COMPUTED)).slice(1)).toEqual([
    "  - a new revision may start, for `image`",
    "  - image `app:1` → not known yet",
  ]);
  expect(linesOf(withImage(SECRET)).at(-1)).toBe("  - image secret, changed");
});

it("survives a secret or an unknown value in any place", () => {
  const steps = [
    step("Service", "web", { env: [{ name: "A", value: "1" }] }, { image: "app:2", scale: { min: 1 }, ...split(10) }),
    step(
      "Trigger",
      "a",
      { filter: { type: "a" } },
      { filters: [{ any: [{ not: { cesql: "a" } }] }], subscriber: to("b") },
    ),
    step("Parallel", "a", {}, { branches: [{ subscriber: to("b"), delivery: { deadLetter: to("c") } }] }),
    step("Sequence", "a", {}, { steps: [to("a"), to("b")], reply: to("c") }),
  ];
  const variantsOf = (value: any, mark: string): unknown[] => [
    mark,
    ...Object.keys(typeof value === "object" ? (value ?? {}) : {}).flatMap((key) =>
      variantsOf(value[key], mark).map((inner) => Object.assign(structuredClone(value), { [key]: inner })),
    ),
  ];
  for (const each of steps)
    for (const mark of [SECRET, COMPUTED])
      for (const inputs of variantsOf(JSON.parse(JSON.stringify(each.newState!.inputs)), mark).slice(1)) {
        const { markdown } = summary([{ ...each, newState: { ...each.newState, inputs } }]);
        expect(markdown, JSON.stringify(inputs)).not.toMatch(/undefined|object Object|04da6b54|\[secret/);
      }
});

it("tells filters and destinations, and draws them beside the routes that stay", () => {
  const stays = { subscriber: to("audit") };
  const { markdown } = summary([
    step(
      "Trigger",
      "orders",
      { filter: { type: "order" }, subscriber: to("old") },
      {
        filters: [{ prefix: { type: "order." } }, { cesql: "total > 9" }],
        subscriber: "https://me:hunter2@hooks.test/hunter2",
      },
    ),
    step("PingSource", "tick", {}, { schedule: "0 4 * * *", data: "hunter2" }),
    step("Trigger", "audit", stays, stays),
  ]);

  expect(markdown.slice(markdown.indexOf("- ")).split("\n")).toEqual([
    "- Updates Trigger `shop/orders`: subscriber `Service old` → `URL hooks.test`",
    '  - filter `type = "order"` → `type starts with "order." and (total > 9)`',
    "- Updates PingSource `shop/tick`: schedule `0 3 * * *` → `0 4 * * *`",
    "  - changes `data`",
    ...["", "### Flow of events", "", "```mermaid", "flowchart LR"],
    ...['  n0["Broker events"]', '  n1["Service old"]', '  n2["URL hooks.test"]', '  n3["Service audit"]'],
    '  n0 -.->|"removed, Trigger orders, type = #34;order#34;"| n1',
    '  n0 ==>|"added, Trigger orders, type starts with #34;order.#34; and (total #62; 9)"| n2',
    '  n0 -->|"Trigger audit"| n3',
    ...["  linkStyle 0 stroke:#cf222e", "  linkStyle 1 stroke:#2da44e", "```", ""],
  ]);
});

it("names each of 300 applications within GitHub's limit", () => {
  const names = Array.from({ length: 300 }, (_, index) => `${"a-long-name-".repeat(4)}${index}`);
  const image = (tag: string) => `registry.example.com/team/app@sha256:${tag.repeat(64)}`;
  const { markdown } = summary([
    ...names.map((name) => step("Service", name, { image: image("a") }, { image: image("b"), ...split(10) })),
    ...names.map((name) => step("Trigger", name, {}, { subscriber: to(name) })),
  ]);

  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/^- Updates/gm)).toHaveLength(600);
  expect(markdown).toMatch(/no room for \d+ more items/);
});

it.each(
  APP_KINDS.flatMap((record) =>
    objectTypesOf(record).map((type) => [type.kind, record.className, resourceTypeOf(type)]),
  ),
)("takes the loss of a %s for destructive, unless it is retained", (_, className, type) => {
  const component = `knative-stack:index:${className}`;
  const isDestructive = (op: string, retainOnDelete = false) => {
    const state = { parent: urnOf(component, "a"), retainOnDelete };
    return summary([{ op, urn: urnOf(`${component}$${type}`, "a-child"), oldState: state }]).destructive;
  };

  expect(["delete", "replace", "update"].map((op) => isDestructive(op))).toEqual([true, true, false]);
  expect(["delete", "replace"].map((op) => isDestructive(op, true))).toEqual([false, false]);
});

it("shows their warnings and their refusals", () => {
  const urn = urnOf("knative-stack:index:KnativeService", "orders");
  const { markdown } = summary(
    [],
    [
      { severity: "warning", message: "warning: it is not ready", urn },
      { severity: "error", message: "error: KnativeService found 1 problem:\n  image: it is empty", urn },
    ],
  );

  expect(markdown).toContain("### Refused\n\n```text\norders: image: it is empty");
  expect(markdown).toContain("### Warnings\n\n```text\norders: it is not ready");
});

it("does not spell out a secret that stands for the labels of a SinkBinding's subject", () => {
  const subject = { apiVersion: "apps/v1", kind: "Deployment", selector: { matchLabels: SECRET } };
  const [route] = routesOf({ kind: "SinkBinding", name: "bind" }, { subject, sink: to("web") }, hiddenName);

  expect(route.from).toEqual({ kind: "Deployment", name: "(selected)" });
});
