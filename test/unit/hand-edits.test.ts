// Which differences on the cluster count as hand edits, and what they are called. test/real has the provider's part.
import { expect, it } from "vitest";
import { describeHandEdit, findHandEdits } from "../../src/apps/pipeline/hand-edits";
import { asLastWrite, ifCurrent } from "../../src/apps/pipeline/last-write";
import { SERVICE } from "../../src/apps/serving";
import { summarize } from "../../src/cli/summary";
import { parsePreview } from "../../src/cli/summary/preview";
import { formatProblem } from "../../src/core/problems";
import { UNKNOWN } from "../../src/core/unknown";
import { LEAST_ARGS, recordOf } from "./events/support";
import { planApp } from "./pipeline";

const around = { resourceName: "shop", defaultNamespace: "prod" };
const ARGS = {
  image: "app:1",
  env: [{ name: "A", value: "1" }],
  scale: { max: 3 },
  sidecars: { proxy: { image: "p:1" } },
  port: 80,
};
const MAX = "autoscaling.knative.dev/max-scale";
const CONTAINERS = ["spec", "template", "spec", "containers"];
const annotation = (key) => ["spec", "template", "metadata", "annotations", key];

const entry = (manager, owned: string[][], time = "2026-01-02T00:00:00Z") => {
  const fieldsV1 = {};
  for (const keys of owned) keys.reduce((inner, key) => (inner[`f:${key}`] ??= {}), fieldsV1);
  return { manager, operation: "Update", time, fieldsV1 };
};

/** The plan's write after `manager` has made `edit`, by which it owns the `owned` fields. `args` are the program's own edits. */
function writeAfter(
  manager,
  owned,
  edit,
  { args = {}, isKnown = true, kind = SERVICE as any, base = ARGS as object } = {},
) {
  const [{ metadata, spec }] = planApp(kind, base, around).objects;
  const managedFields = [
    entry("pulumi-knative-stack", [["metadata", "annotations", "knative-stack/owner"]], "2026-01-01T00:00:00Z"),
  ];
  const annotations = { "knative-stack/owner": "urn", "serving.knative.dev/lastModifier": "ana" };
  const written: any = { metadata: { ...metadata, annotations, managedFields }, spec: structuredClone(spec) };
  if (kind === SERVICE) {
    Object.assign(written.spec.template.spec, { timeoutSeconds: 300, enableServiceLinks: false });
    Object.assign(containerOf(written), {
      name: "user-container-0",
      readinessProbe: { successThreshold: 1, tcpSocket: { port: 0 } },
    });
  }
  const live = structuredClone(written);
  edit(live);
  if (manager) live.metadata.managedFields.push(entry(manager, owned));
  const lastWrite = isKnown ? ifCurrent(asLastWrite(written), live) : undefined;
  return planApp(kind, { ...base, ...args }, { ...around, live, observed: { cluster: { lastWrite } } }).main;
}

const editsAfter = (...given: Parameters<typeof writeAfter>) =>
  writeAfter(...given).handEdits.map(
    ({ name, editor, isInDoubt }) => `${name} ${editor?.manager ?? "?"}${isInDoubt ? " perhaps" : ""}`,
  );

const containerOf = (object, index = 0) => object.spec.template.spec.containers[index];
const addDebug = (live) => containerOf(live).env.unshift({ name: "DEBUG", value: "hunter2" });
const annotate = (key, value) => (live) => (live.spec.template.metadata.annotations[key] = value);
const bind = (live) => {
  containerOf(live).env.push({ name: "K_SINK", value: "http://sink" }, { name: "K_CE_OVERRIDES" });
  containerOf(live).volumeMounts = [{ name: "kne-bundle-volume", mountPath: "/certs" }];
  live.spec.template.spec.volumes = [{ name: "kne-bundle-volume", projected: {} }];
};
const pin = (given) => (live) => {
  containerOf(live).image = "app@sha256:0123";
  annotate("client.knative.dev/user-image", given)(live);
};
const USER_IMAGE = annotation("client.knative.dev/user-image");
const MIN = "autoscaling.knative.dev/minScale";

// prettier-ignore
it.each([
  ["an added variable", "kubectl-edit", [CONTAINERS], addDebug, ["env.DEBUG kubectl-edit"]],
  ["a removed variable", "argocd", [CONTAINERS], (live) => delete containerOf(live).env, ["env.A argocd"]],
  ["a sidecar's image", "kn", [CONTAINERS], (live) => (containerOf(live, 1).image = "p:2"), ["sidecars.proxy.image kn"]],
  ["a limit", "kn", [CONTAINERS], (live) => (containerOf(live).resources = { limits: { cpu: "2" } }), ["resources.limits.cpu kn"]],
  ["a bound that the program has", "kn", [annotation(MAX)], annotate(MAX, "9"), ["scale.max kn"]],
  ["a bound that kubectl adds, and the provider removes", "kubectl-edit", [annotation(MIN)], annotate(MIN, "2"), ["scale.min kubectl-edit"]],
  ["a bound that kn adds, and that stays", "kn", [annotation(MIN)], annotate(MIN, "2"), []],
  ["a removal, which leaves no manager", undefined, [], annotate(MAX, undefined), ["scale.max ?"]],
  ["an image that kn has only pinned", "kn", [CONTAINERS, USER_IMAGE], pin("app:1"), []],
  ["another image from kn", "kn", [CONTAINERS, USER_IMAGE], pin("app:2"), ["image kn"]],
  ["traffic", "kubectl-patch", [["spec", "traffic"]], (live) => (live.spec.traffic = [{ revisionName: "a", percent: 100 }]), []],
  ["a SinkBinding's fields", "webhook", [CONTAINERS], bind, []],
  ["an edit that a SinkBinding has come to own", "webhook", [CONTAINERS], (live) => [addDebug(live), bind(live)], ["env.DEBUG ?"]],
  ["a patch of the program's", "pulumi-kubernetes-1a2b3c4d", [CONTAINERS], addDebug, []],
  ["a repair", "knative-stack-repair", [annotation(MAX)], annotate(MAX, "9"), []],
])("judges %s", (_, manager, owned, edit, expected) => {
  expect(editsAfter(manager, owned, edit)).toEqual(expected);
});

it("leaves out the program's own edits, and a hand edit that the program has taken in", () => {
  const after = (args) => editsAfter("kubectl-edit", [CONTAINERS], addDebug, { args });

  expect(after({ image: "app:2", env: [{ name: "A", value: "2" }] })).toEqual(["env.DEBUG kubectl-edit"]);
  expect(after({ image: UNKNOWN, env: UNKNOWN })).toEqual(["env.DEBUG kubectl-edit"]);
  expect(after({ env: [...ARGS.env, { name: "DEBUG", value: "hunter2" }] })).toEqual([]);
});

it("says that it is in doubt where the last write is not known, and still takes no default for an edit", () => {
  const after = (args) => editsAfter("kubectl-edit", [CONTAINERS], addDebug, { args, isKnown: false });

  expect(after({})).toEqual(["env.DEBUG kubectl-edit perhaps"]);
  expect(after({ image: UNKNOWN })).toEqual(["env.DEBUG kubectl-edit perhaps"]);
  expect(after({ image: "app:2" })).toEqual(["env.DEBUG kubectl-edit perhaps", "image kubectl-edit perhaps"]);
  expect(editsAfter("kn", [annotation(MAX)], annotate(MAX, "9"), { isKnown: false })).toEqual(["scale.max kn"]);
});

it("names the args of a JobSink's pod", () => {
  const edit = ({ spec }) => (containerOf(spec.job).env = [{ name: "DEBUG", value: "1" }]);
  const job = { kind: recordOf("JobSink"), base: LEAST_ARGS.JobSink };

  expect(editsAfter("kubectl-edit", [["spec", "job", ...CONTAINERS]], edit, job)).toEqual(["env.DEBUG kubectl-edit"]);
});

it("reports an edit of a companion at the arg that makes the companion", () => {
  const { objects } = planApp(SERVICE, { image: "app:1", domains: ["shop.example.com"] }, around);
  const mapping = objects.find(({ kind }) => kind === "DomainMapping");
  const metadata = {
    annotations: { "knative-stack/owner": "urn" },
    managedFields: [entry("kn", [["spec", "ref", "name"]])],
  };
  const edited = { ...mapping, live: { metadata, spec: { ref: { ...mapping.spec.ref, name: "other" } } } };

  expect(findHandEdits(edited, {}).map((edit) => describeHandEdit(edited, edit, true))).toMatchObject([
    {
      path: mapping.path,
      cause: expect.stringMatching(/^kn changed spec.ref.name on DomainMapping prod\/shop.example.com/),
    },
  ]);
});

it("has `summary` put first an edit that is overwritten, and among the warnings one that stays", () => {
  const write = writeAfter("kubectl-edit", [CONTAINERS], addDebug);
  const commentFor = (isOverwritten) => {
    const message = `warning: ${formatProblem(describeHandEdit(write, write.handEdits[0], isOverwritten))}\n`;
    const urn = "urn:pulumi:dev::project::knative-stack:index:KnativeService::shop";
    const preview = { steps: [], diagnostics: [{ urn, message, severity: "warning" }], changeSummary: {} };
    return summarize(parsePreview(JSON.stringify(preview), "file")).markdown;
  };

  expect(commentFor(true).split("\n").filter(Boolean).slice(1)).toEqual([
    "**This update overwrites edits that were made on the cluster.**",
    "### Hand edits that are overwritten",
    "```text",
    "shop: env.DEBUG: kubectl-edit changed this on Service prod/shop at 2026-01-02T00:00:00Z, and this update overwrites it. [hand-edit]",
    "  Knative names ana as the last user who changed the spec.",
    "  To keep the edit, put it into the program.",
    "```",
  ]);
  expect(commentFor(false)).toMatch(/no changes\n\n### Warnings\n[^#]+this update leaves it so/);
});
