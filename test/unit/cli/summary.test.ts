import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { parsers } from "prettier/plugins/markdown";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runSummary, summarize } from "../../../src/cli/summary";
import { COMPUTED, parsePreview } from "../../../src/cli/summary/preview";
import { formatProblems, problem, UserError } from "../../../src/core/problems";
import { partOf, plan } from "../../../src/stack/plan";

const STACK = "knative-stack:index:KnativeStack";
const urnOf = (type: string, name: string) => `urn:pulumi:dev::project::${type}::${name}`;

/** One step of the engine, for a child of the KnativeStack `stack`. */
function child(op: string, kind: string, name: string, options: any = {}) {
  const { before = {}, after = {}, stack = "knative", prefix = stack, retainOnDelete, diff = [] } = options;
  const state = (inputs: object) => ({ parent: urnOf(STACK, stack), retainOnDelete, inputs });
  return {
    op,
    urn: urnOf(`${STACK}$kubernetes:group/v1:${kind}`, `${prefix}-${name}`),
    oldState: op === "create" ? undefined : state(before),
    newState: op === "delete" ? undefined : state(after),
    detailedDiff: Object.fromEntries(diff.map((path) => [path, { kind: "update" }])),
  };
}

const ingress = (...names: string[]) => ({
  ingress: Object.fromEntries(names.map((name) => [name, { enabled: true }])),
});
const servingSpec = (spec = {}) => ({ spec: { version: "1.23.0", ...ingress("kourier"), ...spec } });
const serving = (from: object, to: object, options = {}) =>
  child("update", "KnativeServing", "serving", { before: servingSpec(from), after: servingSpec(to), ...options });
const step = (mark: string, spec: object) =>
  child("create", "KnativeServingPatch", `serving-step-${mark}`, {
    after: { metadata: { annotations: { "knative-stack/step": mark } }, ...servingSpec(spec) },
  });
const named = (name: string) => ({ before: { metadata: { name, namespace: "ns" } } });
const said = (severity: string, message: string, urn = urnOf(STACK, "knative")) => ({
  urn,
  severity,
  message: `${severity}: ${message}\n`,
});

const json = (steps: object[], diagnostics: object[] = []) =>
  JSON.stringify({ steps, diagnostics, changeSummary: { same: 1 } });
const summary = (steps: object[], diagnostics?: object[]) => summarize(parsePreview(json(steps, diagnostics), "file"));
const items = (...steps: object[]) => summary(steps).markdown.match(/(?<=^- ).*/gm) ?? [];

it("lists what each release will do under Releases, and no other note", () => {
  const urn = "urn:pulumi:prod::shop::knative-stack:index:KnativeService::web";
  const notes = ["Release of web: the newest revision gets 5%.\n", "Some other note.\n"];
  const { markdown } = summary(
    [],
    notes.map((message) => ({ urn, severity: "info", message })),
  );

  expect(markdown).toMatch(/### Releases\s+```\w*\s+Release of web: the newest revision gets 5%\.\s+```/);
  expect(markdown).not.toContain("Some other note");
});

it("tells that turning on OIDC may cut off senders, and shows the flag's value", () => {
  const before = { spec: { version: "1.23.0" } };
  const after = { spec: { version: "1.23.0", config: { features: { "authentication-oidc": "enabled" } } } };
  const lines = items(child("update", "KnativeEventing", "eventing", { before, after }));

  expect(lines[0]).toMatch(/^\*\*May cut off senders\*\* by `authentication-oidc`: .*401/);
  expect(lines.at(-1)).toBe('`config.features.authentication-oidc`: unset → `"enabled"`');
});

it("tells a rotated Secret from one that is replaced by another", () => {
  const secret = (name: string, newName = name) => ({
    op: "replace",
    urn: urnOf("kubernetes:core/v1:Secret", name),
    oldState: { inputs: { metadata: { name }, stringData: "[secret]" } },
    newState: { inputs: { metadata: { name: newName }, stringData: "[secret]" } },
  });

  expect(items(secret("a"), secret("b", "c"))).toEqual([
    "2 resources: 1 to replace, 1 Secret with new data. See the full preview.",
  ]);
});

describe("versions, steps, ingress and sources", () => {
  it("tells a rollback from an upgrade", () => {
    expect(items(serving({ version: "1.9.0" }, {}))[0]).toBe("Upgrade: 1.9.0 → 1.23.0");
    expect(items(serving({}, { version: "1.22.1" }))[0]).toBe("Rollback: 1.23.0 → 1.22.1");
  });

  it("shows an ingress swap with its overlap, and the workloads that come and go", () => {
    const classOf = (name: string) => ({
      ...ingress(name),
      config: { network: { "ingress-class": `${name}.ingress.networking.knative.dev` } },
    });

    expect(
      items(
        step("overlap-1.23.0-0a1b2c3d-4", ingress("kourier", "contour")),
        serving(classOf("kourier"), classOf("contour")),
      ),
    ).toEqual([
      "Ingress: kourier → contour",
      "Steps: run with kourier and contour until all is ready",
      "Starts `net-contour-controller`",
      "Stops `3scale-kourier-gateway` and `net-kourier-controller`",
    ]);
  });

  it("names the keys that are read only at start, and not the annotations that restart their workloads", () => {
    const [from, to] = [{}, { "mesh-compatibility-mode": "enabled" }].map(
      (network) => partOf(plan({ serving: { config: { network } } }), "serving").spec,
    );

    expect(items(serving(from, to))).toEqual([
      "Restarts `activator` and `autoscaler`",
      "These need a restart, as Knative reads them only at start: `config.network.mesh-compatibility-mode`",
      '`config.network.mesh-compatibility-mode`: unset → `"enabled"`',
    ]);
  });

  it("shows a new source", () => {
    const spec = (enabled: boolean) => ({ spec: { version: "1.23.0", source: { redis: { enabled } } } });

    expect(items(child("update", "KnativeEventing", "eventing", { before: spec(false), after: spec(true) }))).toEqual([
      "Sources: none → redis",
      "Starts `redis-controller-manager`",
    ]);
  });

  it("shows a closing step, which comes without a change to the resource", () => {
    const closing = child("create", "KnativeServingPatch", "serving-step-closing-1.23.0-0a1b2c3d-4", {
      after: servingSpec(),
    });

    expect(items(closing)).toEqual([expect.stringMatching(/^Steps: bring the cluster back to the program's spec/)]);
  });

  it("collapses the Operator's objects into one line, and keeps the user's setting", () => {
    const deployment = (version: string, replicas: number, value: string) => ({
      metadata: { name: "knative-operator", labels: { "app.kubernetes.io/version": version } },
      spec: {
        replicas,
        template: { spec: { containers: [{ name: "c", image: version, env: [{ name: "A", value }] }] } },
      },
    });

    expect(
      items(
        child("update", "CustomResourceDefinition", "operator-customresourcedefinition-knativeservings"),
        child("update", "Deployment", "operator-deployment-knative-operator", {
          before: deployment("1.22.3", 1, "old"),
          after: deployment("1.23.0", 2, "new"),
        }),
      ),
    ).toEqual([
      "Version: 1.22.3 → 1.23.0 (2 objects). Restarts `knative-operator`",
      "`knative-operator.replicas`: `1` → `2`",
      "`knative-operator.containers.c.env.A.value`: hidden → hidden",
    ]);
  });

  it.each([
    ["api-key", "hunter2"],
    ["otlp", "Authorization=Bearer hunter2"],
    ["otlp", "x-api-key=hunter2,a=b"],
    ["template", "kind: A\nspec:\n  password: hunter2"],
    ["template", '{"sasl":{"password":"hunter2"}}'],
    ["endpoint", "https://me:hunter2/x@zipkin.test/api"],
  ])("hides a credential under %s: %s", (key, value) => {
    expect(items(serving({}, { config: { a: { [key]: value } } }))).toContain(`\`config.a.${key}\`: unset → hidden`);
  });

  it("counts the images that only get a new digest", () => {
    const image = (digest: string) => ({ registry: { override: { "queue-proxy": `mirror.test/q@sha256:${digest}` } } });

    expect(items(serving(image("aa"), image("bb")))).toContain("New digests for 1 image");
  });

  it("shows the annotations of a ServiceAccount", () => {
    const account = { metadata: { name: "controller", annotations: { role: "r", "pulumi.com/patchForce": "true" } } };

    expect(items(child("create", "ServiceAccountPatch", "serving-account-controller", { after: account }))).toEqual([
      '`serviceAccounts.controller.annotations.role`: unset → `"r"`',
    ]);
  });

  it("never passes off a change that it cannot name as none", () => {
    expect(items(serving({}, {}))).toEqual([expect.stringMatching(/^Changes 1 object in a way/)]);
  });

  it("keeps stacks apart, and only counts other resources", () => {
    const { markdown, destructive } = summary([
      serving({ version: "1.22.1" }, {}, { stack: "eu-serving" }),
      serving({}, { version: "1.22.1" }, { stack: "us::1" }),
      child("create", "ConfigMap", "serving-notes"),
      { op: "delete", urn: urnOf("aws:s3/bucket:Bucket", "logs"), oldState: {} },
    ]);

    expect(markdown).toContain("### Serving (`eu-serving`)\n\n- Upgrade");
    expect(markdown).toContain("### Serving (`us::1`)\n\n- Rollback");
    expect(markdown).toContain("### Outside Knative\n\n- 2 resources: 1 to create, 1 to delete.");
    expect(destructive).toBe(false);
  });
});

describe("each thing once, the most important first", () => {
  const settingsIn = (markdown: string) => markdown.match(/^- `.*/gm);

  it("tells a setting of the whole stack in one line", () => {
    const scheduling = { nodeSelector: { pool: "system" }, tolerations: [{ key: "system", operator: "Exists" }] };
    const [from, to] = [{}, { scheduling }].map((args) => plan({ version: "1.23", ...args }));
    const part = (kind, name) =>
      child("update", kind, name, {
        before: { spec: partOf(from, name).spec },
        after: { spec: partOf(to, name).spec },
      });
    const deployment = (name) => {
      const [before, after] = [{}, scheduling].map((spec) => ({ metadata: { name }, spec: { template: { spec } } }));
      return child("update", "Deployment", `operator-deployment-${name}`, { before, after });
    };
    const count = 2 + to.parts.flatMap(({ spec }) => spec.workloads).length;

    const { markdown } = summary([
      part("KnativeServing", "serving"),
      part("KnativeEventing", "eventing"),
      ...["knative-operator", "operator-webhook"].map(deployment),
    ]);

    expect(settingsIn(markdown)).toEqual([
      `- \`nodeSelector.pool\`: unset → \`"system"\`, on ${count} workloads (Serving, Eventing, Operator)`,
      expect.stringMatching(/^- `tolerations`: unset → .* workloads \(Serving, Eventing, Operator\)$/),
    ]);
    expect(markdown).toContain("### Several parts\n\n- `nodeSelector");
  });

  it("sees no change in what only the provider would have spelled otherwise", () => {
    const [before, after] = [["1"], ["1000m", ""]].map(([cpu, value]) => ({
      metadata: { name: "knative-operator" },
      spec: {
        template: {
          spec: { containers: [{ name: "c", env: [{ name: "A", value }], resources: { limits: { cpu } } }] },
        },
      },
    }));

    expect(items(child("update", "Deployment", "operator-deployment-knative-operator", { before, after }))).toEqual([
      "Changes 1 object. No workload restarts",
    ]);
  });

  it("names a few workloads, and keeps different values apart", () => {
    const workloads = Object.entries({ activator: 2, controller: 3, webhook: 2 }).map(([name, replicas]) => ({
      name,
      replicas,
    }));

    expect(settingsIn(summary([serving({}, { workloads })]).markdown)).toEqual([
      "- `replicas`: unset → `2`, on `activator` and `webhook`",
      "- `workloads.controller.replicas`: unset → `3`",
    ]);
  });

  it("opens with a rollback, and gives a warning of many resources once, after the component's own", () => {
    const [before, after] = ["1.23.0", "1.22.2"].map((version) => ({ spec: { version } }));
    const children = Array.from({ length: 38 }, (_, index) => child("same", "ConfigMap", String(index)).urn);

    const { markdown } = summary(
      [serving({}, { config: { a: { b: "c" } } }), child("update", "KnativeEventing", "eventing", { before, after })],
      [...children.map((urn) => said("warning", "The provider is not known.", urn)), said("warning", "ours")],
    );

    expect(markdown).toMatch(/^## .*\n\n### Eventing\n\n- Rollback: 1.23.0 → 1.22.2\n[^]*### Serving[^]*### Warnings/);
    expect(markdown.match(/(?<=```text\n).*/g)).toEqual([
      "knative: ours",
      "knative-0, knative-1 and 36 more: The provider is not known.",
    ]);
  });
});

describe("restarts", () => {
  const all =
    "`3scale-kourier-gateway`, `activator`, `autoscaler`, `autoscaler-hpa`, `controller`, `net-kourier-controller` and `webhook`";

  it.each([
    [{ config: { autoscaler: { "max-scale": "5" } } }, "No workload restarts"],
    [{ "high-availability": { replicas: 3 }, workloads: [{ name: "webhook", replicas: 2 }] }, "No workload restarts"],
    [{ workloads: [{ name: "webhook", labels: { a: "b" } }] }, "Restarts `webhook`"],
    [{ registry: { override: { "activator/activator": "x" } } }, "Restarts `activator`"],
    [{ registry: { override: { controller: "x" } } }, "Restarts `controller` and `net-kourier-controller`"],
    [{ registry: { imagePullSecrets: [{ name: "corp" }] } }, `Restarts ${all}`],
    [{ resources: [{ container: "autoscaler", limits: { cpu: "2" } }] }, "Restarts `autoscaler`"],
    [{ "controller-custom-certs": { type: "Secret", name: "ca" } }, "Restarts `controller`"],
    [{ workloads: "[secret]" }, "May restart workloads, for the change to `workloads`"],
    [{ ingress: COMPUTED }, "May restart workloads, for the change to `ingress`"],
    [{ additionalManifests: [{ URL: "/a" }] }, "May restart workloads, for the change to `additionalManifests`"],
  ])("%j: %s", (spec, line) => {
    expect(items(serving({}, spec)).filter((text) => /restart|^St[ao]/i.test(text))).toEqual([line]);
  });

  it("leaves out a gateway whose image an upgrade keeps", () => {
    expect(items(serving({ version: "1.22.1" }, {}))[1]).toBe(`Restarts ${all.replace(/^\S+ /, "")}`);
  });
});

describe("what is destructive", () => {
  it.each([
    ["delete", "KnativeServing", "serving", "**Deletes Serving**"],
    ["replace", "KnativeEventing", "eventing", "**Replaces Eventing**"],
    ["delete", "Namespace", "serving-namespace", "**Deletes the namespace `x`**"],
    ["delete", "CustomResourceDefinition", "operator-customresourcedefinition-x", "**Deletes the Operator's CRDs**"],
    ["replace", "Deployment", "operator-deployment-x", "**Replaces 1 object of the Operator**: `Deployment x`"],
    ["delete", "Secret", "serving-pull-secret", "**Deletes the pull Secret** in `ns`"],
  ])("%s of %s is, unless it is retained", (op, kind, name, line) => {
    const { markdown, destructive } = summary([child(op, kind, name, named("x"))], [said("warning", "look")]);

    expect(markdown).toContain(`## Knative preview: destructive changes\n\n### Destructive\n\n- ${line}`);
    expect(destructive).toBe(true);
    expect(summary([child(op, kind, name, { ...named("x"), retainOnDelete: true })]).destructive).toBe(false);
  });

  it.each([
    ["KnativeServingPatch", "serving-step-hop-1.22.1-0a1b2c3d-1", true],
    ["ConfigMap", "operator-manifest-0123456789ab", false],
    ["ClusterRole", "serving-role-knative-serving-admin", false],
  ])("the deletion of the %s %s is no change", (kind, name, retainOnDelete) => {
    expect(summary([child("delete", kind, name, { retainOnDelete })])).toEqual({
      markdown: "## Knative preview: no changes\n",
      destructive: false,
    });
  });

  it("dropping a ServiceAccount's annotations is not, and neither are new registry credentials", () => {
    const replacement = ["create-replacement", "replace", "delete-replaced"];
    const steps = [
      child("delete", "ServiceAccountPatch", "serving-account-controller"),
      ...replacement.map((op) => child(op, "Secret", "serving-pull-secret")),
    ];

    expect(summary(steps).destructive).toBe(false);
    expect(items(...steps)).toEqual(["New credentials in the pull Secret"]);
  });

  it("says that a retained install keeps running", () => {
    expect(
      items(child("delete", "KnativeServing", "serving", { before: servingSpec(), retainOnDelete: true })),
    ).toEqual(["Leaves 1.23.0 running, no longer managed by Pulumi"]);
  });

  it("is found under the component's old name", () => {
    expect(summary([child("delete", "KnativeServing", "serving", { prefix: "old" })]).destructive).toBe(true);
  });
});

describe("secret and unknown values", () => {
  const envelope = (fields: object) => ({
    "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
    ...fields,
  });
  const setting = (value: unknown) => ({ config: { a: { b: value } } });
  const env = (value: string) => [{ name: "webhook", env: [{ container: "c", envVars: [{ name: "A", value }] }] }];

  it.each([
    [{}, setting(envelope({ ciphertext: "hunter2" })), [], "`config.a.b`: secret"],
    [{}, setting(envelope({ plaintext: '"hunter2"' })), [], "`config.a.b`: secret"],
    [setting("hunter2"), setting("[secret]"), [], "`config.a.b`: secret, may change"],
    [setting("[secret]"), {}, [], "`config.a.b`: secret, removed"],
    [setting("[secret]"), setting("[secret]"), ['spec.config.a["b"]'], "`config.a.b`: secret, changed"],
    [{ config: "[secret]" }, { config: "[secret]" }, ['spec.config["hunter2.test"]'], "`config`: secret, changed"],
    [{}, { workloads: env("hunter2") }, [], "`workloads.webhook.env.c.envVars.A.value`: unset → hidden"],
    [{}, setting("https://me:hunter2@host.test"), [], "`config.a.b`: unset → hidden"],
    [setting("1"), setting(COMPUTED), [], '`config.a.b`: `"1"` → unknown until the update'],
    [{ workloads: env("hunter2") }, { workloads: [COMPUTED] }, [], "`workloads`: unknown until the update"],
  ])("%j to %j", (from, to, diff, line) => {
    const lines = items(serving(from, to, { diff }));

    expect(lines.at(-1)).toBe(line);
    expect(lines.join()).not.toContain("hunter2");
  });

  it("leaves out a secret that stays the same", () => {
    const lines = items(serving(setting("[secret]"), { ...setting("[secret]"), "high-availability": { replicas: 2 } }));

    expect(lines).toEqual(["No workload restarts", "`high-availability.replicas`: unset → `2`"]);
  });

  it("keeps the credentials in a manifest's URL out", () => {
    const lines = items(serving({}, { additionalManifests: [{ URL: "https://me:hunter2@host.test/a?sig=hunter2" }] }));

    expect(lines.at(-1)).toContain("host.test/a");
    expect(lines.join()).not.toContain("hunter2");
  });

  it("copes with a mark in the place of any part of a spec", () => {
    const full = servingSpec({
      ...setting("1"),
      workloads: env("hunter2"),
      services: [{ name: "kourier", labels: { a: "b" } }],
      resources: [{ container: "webhook", limits: { cpu: "1" } }],
      registry: { override: { webhook: "image" }, imagePullSecrets: [{ name: "corp" }] },
    });
    const variants = (value: any, mark: string): any[] => [
      mark,
      ...Object.keys(typeof value === "object" ? value : {}).flatMap((key) =>
        variants(value[key], mark).map((inner) => Object.assign(structuredClone(value), { [key]: inner })),
      ),
    ];

    for (const [mark, word] of [
      ["[secret]", /secret|hidden/],
      [COMPUTED, /unknown/],
    ] as const) {
      for (const spec of variants(full.spec, mark)) {
        const lines = items(child("update", "KnativeServing", "serving", { before: full, after: { spec } })).join("\n");

        expect(lines, JSON.stringify(spec)).toMatch(word);
        expect(lines, JSON.stringify(spec)).not.toMatch(/hunter2|04da6b54|^Stops/m);
      }
    }
  });
});

describe("failed previews", () => {
  const refusal = formatProblems(
    [
      problem("unknown-arg", { path: "foo", cause: "there is no such arg", fix: "Remove it." }),
      problem("in-use", { path: "eventing.enabled", cause: "it is needed", fix: "Delete\nthose." }),
    ],
    "KnativeStack",
  );

  it("shows each problem of a refusal", () => {
    const { markdown } = summary([], [said("error", refusal), said("error", "preview failed", "")]);

    expect(markdown).toMatch(/^## Knative preview: refused\n/);
    expect(markdown.match(/(?<=```text\n)[^`]*/g)).toEqual([
      "knative: foo: there is no such arg. [unknown-arg]\n  Remove it.\n",
      "knative: eventing.enabled: it is needed. [in-use]\n  Delete\n  those.\n",
    ]);
  });

  it("shows another error without its stack trace, and only Knative's warnings", () => {
    const { markdown } = summary(
      [],
      [said("error", "boom\n    at main (index.js:1:1)", ""), said("warning", "ours"), said("warning", "theirs", "")],
    );

    expect(markdown).toMatch(/^## Knative preview: failed\n/);
    expect(markdown.match(/(?<=```text\n).*\n.*/g)).toEqual(["boom\n```", "knative: ours\n```"]);
  });

  it("takes a preview that was cut short for failed", () => {
    const { markdown } = summarize(parsePreview(JSON.stringify({ steps: [{ op: "same", urn: "root" }] }), "file"));

    expect(markdown).toMatch(/^## Knative preview: failed\n/);
  });
});

describe("the Markdown", () => {
  const nodes = (node: any): any[] => [node, ...(node.children ?? []).flatMap(nodes)];

  it("keeps users' text inside code, as a Markdown parser reads it", async () => {
    const pieces = ["`", "```", "~~~", "\n", "\r", "\n\n# ", " ", "|", "\\", "<img>", "@all", "[a](b)", "**", "\u202e"];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((chosen) => chosen.join("ZZ"));
    const safe = ["root", "heading", "paragraph", "list", "listItem", "strong", "text", "inlineCode", "code"];

    await fc.assert(
      fc.asyncProperty(text, async (typed) => {
        const { markdown } = summary(
          [
            serving({}, { version: typed, config: { [typed]: { [typed]: typed } } }, { stack: typed }),
            child("delete", "Namespace", "serving-namespace", named(typed)),
          ],
          [said("warning", typed, urnOf(STACK, typed))],
        );
        const all = nodes(await parsers.markdown.parse(markdown, {} as never));
        const prose = all.filter(({ type }) => type === "text").map(({ value }) => value);

        expect(all.filter(({ type }) => !safe.includes(type))).toEqual([]);
        expect(prose.join()).not.toMatch(/ZZ|[`@<|\\~]/);
        expect(markdown).not.toMatch(/[\r\u202e]/);
      }),
      { seed: 8, numRuns: 60 },
    );
  });

  it("fits a comment, and cuts destructive changes and refusals last", () => {
    const many = Array.from({ length: 2000 }, (_, index) => [`key-${index}`, "v".repeat(70)]);
    const { markdown } = summary(
      [
        serving({ version: "1.22.1" }, { config: { a: Object.fromEntries(many) } }),
        child("delete", "KnativeEventing", "eventing"),
      ],
      [
        ...many.map(([key]) => said("warning", key.repeat(20))),
        said(
          "error",
          formatProblems([problem("in-use", { path: "last", cause: "x".repeat(100_000), fix: "" })], "KnativeStack"),
        ),
      ],
    );

    expect(markdown.length).toBeLessThanOrEqual(65_000);
    expect(markdown.length).toBeGreaterThan(60_000);
    for (const kept of ["**Deletes Eventing**", "knative: last: xxx", "Upgrade: 1.22.1"])
      expect(markdown).toContain(kept);
    expect(markdown).toMatch(/\nThis comment has no room for \d+ more items\. See the full preview\.\n$/);
  });
});

describe("the command", () => {
  async function runOn(content: string, options = {}) {
    const folder = mkdtempSync(join(tmpdir(), "summary-"));
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "preview.json"), content);
    try {
      return { code: await runSummary(join(folder, "preview.json"), options), printed: write.mock.calls.join("") };
    } finally {
      write.mockRestore();
    }
  }

  it("exits with 2 only for a destructive change under the flag, and prints the summary all the same", async () => {
    const removal = json([child("delete", "KnativeServing", "serving")]);
    const printed = expect.stringContaining("Deletes Serving");

    expect(await runOn(removal, { failOnDestructive: true })).toEqual({ code: 2, printed });
    expect(await runOn(removal)).toEqual({ code: 0, printed });
    expect((await runOn(json([serving({}, {})]), { failOnDestructive: true })).code).toBe(0);
  });

  it.each([
    ["is empty", " \n"],
    ["is not one JSON document", "token: hunter2"],
    ["is not one JSON document", '{"sequence":0}\n{"sequence":1}\n'],
    ["is not a preview: it has no steps", '{"version":3,"deployment":{}}'],
    ["is not a preview: it has the wrong form", "[]"],
    ["is not a preview: steps[0].urn has the wrong form", '{"steps":[{"op":"hunter2"}]}'],
    ["is nested more than 100 levels deep", "[".repeat(50_000) + "]".repeat(50_000)],
  ])("refuses a file that %s", async (cause, content) => {
    const error = await runOn(content).catch((thrown) => thrown);

    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(`preview.json: ${cause}`);
    expect(error.message).toContain('Pass the standard output of "pulumi preview --json"');
    expect(error.message).not.toContain("hunter2");
  });
});
