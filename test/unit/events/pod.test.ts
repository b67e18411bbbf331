// The args that the pods of a JobSink and of a ContainerSource share with those of a Service.
import { describe, expect, it } from "vitest";
import { UNKNOWN } from "../../../src/core/unknown";
import { lines } from "../support";
import { app } from "./support";

const SAME_NAMES = {
  automountServiceAccountToken: false,
  enableServiceLinks: false,
  nodeSelector: { pool: "batch" },
  tolerations: [{ key: "batch", operator: "Exists" }],
  affinity: {
    podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: "kubernetes.io/hostname" }] },
  },
  topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" }],
  priorityClassName: "low",
  runtimeClassName: "gvisor",
};

describe.each([
  ["JobSink", (spec) => spec.job.spec.template.spec],
  ["ContainerSource", (spec) => spec.template.spec],
] as const)("the pod of a %s", (kind, podOf) => {
  it("gets the args for scheduling and security, with no feature flag", () => {
    const security = { podSecurityContext: { fsGroup: 1000 }, securityContext: { runAsUser: 7 } };
    const { objects, problems } = app(kind, { ...SAME_NAMES, ...security });

    expect(problems).toEqual([]);
    expect(podOf(objects[0].spec)).toMatchObject({
      ...SAME_NAMES,
      securityContext: { fsGroup: 1000 },
      containers: [{ securityContext: { runAsUser: 7 } }],
    });
  });

  it.each([...Object.keys(SAME_NAMES), "podSecurityContext"])("takes a %s that is not known yet", (arg) => {
    expect(app(kind, { [arg]: UNKNOWN }).problems).toEqual([]);
  });

  it.each([
    [{ tolerations: [{ key: "a", effect: "NoShedule" }] }, /^error tolerations\[0\].effect: .*NoSchedule/],
    [
      { topologySpreadConstraints: [{ maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }] },
      /^error topologySpreadConstraints\[0\].topologyKey: /,
    ],
    [{ affinity: { nodeAfinity: { a: 1 } } }, /^error affinity.nodeAfinity: .*nodeAffinity/],
    [{ podSecurityContext: { fsGrup: 1 } }, /^error podSecurityContext.fsGrup: .*fsGroup/],
    [{ priorityClassName: "Low" }, /^error priorityClassName: /],
  ])("refuses %j by the path of the arg", (args, message) => {
    expect(lines(app(kind, args).problems)).toEqual([expect.stringMatching(message)]);
  });

  const withRawPod = (pod) => {
    const template = { spec: pod };
    return app(kind, { spec: kind === "JobSink" ? { job: { spec: { template } } } : { template } });
  };

  it.each(["flocker", "photonPersistentDisk", "quobyte", "scaleIO", "storageos"])("takes a %s volume", (source) => {
    const volumes = [{ name: "data", [source]: { readOnly: true } }];
    const { objects, problems } = withRawPod({ volumes });

    expect(problems).toEqual([]);
    expect(podOf(objects[0].spec).volumes).toEqual(volumes);
  });

  it.each([
    [{ hostUsers: "no" }, /spec.hostUsers: the value has the wrong type.*true or false/],
    [{ containers: [{ tty: "yes" }] }, /containers\[0\].tty: the value has the wrong type.*true or false/],
    [{ ephemeralContainers: [{ name: "debug" }] }, /spec.ephemeralContainers: a pod has no such field/],
  ])("refuses %j in its raw spec", (pod, message) => {
    expect(lines(withRawPod(pod).problems)).toEqual([expect.stringMatching(message)]);
  });
});
