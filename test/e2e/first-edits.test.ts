// A stack's first edit, on objects that were created as a provider from 4.29 on creates them. The applications' are in test/real.
import { expect, it } from "vitest";
import { chooseEdits, contentOf, type Edit, isAsCreated } from "../first-edits";
import { FORMATS, useRelease } from "../sandbox/released";
import { useSandbox } from "./support";

const sandbox = useSandbox();

const operator = (settings: object) => ({ operator: { workloads: { "knative-operator": settings } } });
const serving = (settings: object) => ({ serving: settings });

const EDITS: Edit[] = [
  // The API server refuses a variable with both fields, as it would have in a dry run that keeps the first.
  [
    operator({ env: [{ name: "NODE", value: "a" }] }),
    operator({ env: [{ name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }] }),
  ],
  [operator({ nodeSelector: { pool: "a" } }), operator({ nodeSelector: { zone: "b" } })],
  [{ replicas: 2 }, {}],
  [serving({ kourier: { serviceType: "NodePort", httpNodePort: 31080 } }), {}],
  [serving({ domain: "a.test" }), serving({ domain: "b.test" })],
  [
    serving({ config: { autoscaler: { "min-scale": 2, "max-scale": 3 } } }),
    serving({ config: { autoscaler: { "max-scale": 1 } } }),
  ],
  [serving({ labels: { team: "a" }, namespaceLabels: { team: "a" } }), {}],
  [
    serving({ disruptionBudgets: { "webhook-pdb": { minAvailable: 1 } } }),
    serving({ disruptionBudgets: { "webhook-pdb": { maxUnavailable: 1 } } }),
  ],
  [{ eventing: { workloads: { "eventing-controller": { annotations: { a: "b" } } } } }, {}],
  [{ eventing: { sources: { gitlab: true } } }, {}],
  [{ eventing: { config: { features: { "delivery-retryafter": "enabled" } } } }, {}],
];

const OBJECTS = [
  ["Deployment", "knative-operator/knative-operator"],
  ["KnativeServing", "knative-serving/knative-serving"],
  ["KnativeEventing", "knative-eventing/knative-eventing"],
  ["Namespace", "knative-serving"],
];
const objects = () => Promise.all(OBJECTS.map(([kind, id]) => sandbox.api.get(kind, id)));

/** The Operator labels the namespace by each of its manifests in turn, so those labels come and go. */
function withoutOperatorLabels(object) {
  const isTheOperators = (key) =>
    object.kind === "Namespace" && /^(app\.kubernetes\.io|networking\.knative\.dev)\//.test(key);
  const labels = Object.entries(object.metadata.labels ?? {}).filter(([key]) => !isTheOperators(key));
  return { ...object, metadata: { ...object.metadata, labels: Object.fromEntries(labels) } };
}
const contents = async () => (await objects()).map(withoutOperatorLabels).map(contentOf);

it("passes its preview and its update, and leaves the objects as a fresh install has them", async () => {
  const [before, after] = chooseEdits({ timeoutSeconds: 90 }, EDITS);
  const project = await sandbox.project("first-edits");
  // The release before this one created its objects in the same way, and they must be taken over as they are.
  const toWorkingTree = await useRelease(project, FORMATS[3]);
  await project.stack(before).up();
  toWorkingTree();
  expect((await project.preview()).changes).toEqual([]);
  expect((await objects()).map(isAsCreated)).toEqual([true, true, true, true]);

  await project.stack(after).pulumi("up", "--yes");

  const edited = await contents();
  await project.destroy();
  await project.up();
  expect(edited).toEqual(await contents());
});
