// For each arg of each kind, three sets of args: without it, with one value, and with another. They come from the kinds' shapes,
// so a new arg gets its case by itself. Where none of the usual values suits the arg, a unit test asks for one in `SAMPLES`.
import { rootCertificates } from "node:tls";
import { z } from "zod";
import { APP_KINDS } from "../src/apps/kinds";
import { isError, judge } from "../src/core/judge";
import { NODE_LABELS } from "./sandbox/real/kubelet";
import { planApp } from "./unit/pipeline";

/** Stands for the name of the application in which the args are used. */
export const OWN_NAME = "own-name";

/** The program makes a secret of this value. */
export const SECRET = "a-secret";

/** The cluster must have a Secret, a ConfigMap, a ServiceAccount, a Service and so on with each of these names. */
export const NAMES = ["one", "two"];

const service = (name: string) => ({ apiVersion: "v1", kind: "Service", name });
const channel = (name: string) => ({
  apiVersion: "messaging.knative.dev/v1",
  kind: "Channel",
  name: `${OWN_NAME}-${name}`,
});
const workload = (name: string) => ({ apiVersion: "apps/v1", kind: "Deployment", name: `${OWN_NAME}-${name}` });
const [ONE, TWO] = NAMES.map((name) => ({ ref: service(name) }));
const URL = "http://elsewhere.test";

/** The sandbox has no program for this image, so its pods cost nothing. */
export const IDLE_IMAGE = "dev.local/idle";

/** The least that each kind needs. Kafka's kinds have no real controller here. */
const BASES: Record<string, object> = {
  Service: { image: "dev.local/app", timeoutSeconds: 4 },
  Broker: {},
  Trigger: { broker: `${OWN_NAME}-one`, subscriber: ONE },
  Channel: {},
  Subscription: { channel: channel("one"), subscriber: ONE },
  Sequence: { steps: [ONE] },
  Parallel: { branches: [{ subscriber: ONE }] },
  PingSource: { schedule: "0 3 1 1 *", sink: ONE },
  ApiServerSource: { resources: [{ apiVersion: "v1", kind: "Pod" }], sink: ONE },
  ContainerSource: { image: IDLE_IMAGE, sink: ONE },
  SinkBinding: { subject: workload("one"), sink: ONE },
  JobSink: { image: IDLE_IMAGE },
};

/** These say where the object is and how it is deployed, or have no shape. Any edit of the others in the list is refused. */
const LEFT_OUT =
  /^(name|namespace|adopt|skipChecks|readyTimeoutSeconds|spec|brokerClass|config|kafka|channelTemplate)$/;
const REFUSED = ["Channel.delivery"];

/** The second value is a part of the first where that is possible, as Eventing overlooks just such a change. */
const shrinking = <T>(first: T, second: T) => [[first, second], [first]];
const USUAL = [...NAMES, 2, 3, true, false, { one: "1", two: "2" }, { one: "1" }, ...shrinking("one", "two")];

const DESTINATIONS = [TWO, { uri: URL }];
const probes = [{ path: "/", periodSeconds: 2 }, { path: "/" }];
const securityContexts = [{ runAsNonRoot: false, runAsGroup: 0 }, { runAsGroup: 0 }];
const preference = (key: string) => ({ weight: 1, preference: { matchExpressions: [{ key, operator: "Exists" }] } });
const spread = (topologyKey: string) => ({ topologyKey, maxSkew: 1, whenUnsatisfiable: "ScheduleAnyway" });

/** By the last part of an arg's path, or by the kind and the whole path: the values to try before the usual ones. */
const SAMPLES: Record<string, unknown[]> = {
  ...Object.fromEntries(
    ["sink", "subscriber", "reply", "deadLetter", "Parallel.branches.0.filter"].map((arg) => [arg, DESTINATIONS]),
  ),
  ref: [service("two")],
  uri: ["/one", "/two"],
  caCerts: rootCertificates.slice(0, 2),
  delivery: [{ retry: 2, timeout: "PT5S", deadLetter: TWO }, { retry: 2 }],
  ...Object.fromEntries(["backoffDelay", "timeout", "retryAfterMax"].map((arg) => [arg, ["PT1S", "PT2S"]])),
  ceOverrides: [{ extensions: { one: "1", two: "2" } }, { extensions: { one: "1" } }],
  filters: shrinking({ prefix: { type: "a" } }, { suffix: { type: "z" } }),
  broker: [`${OWN_NAME}-two`],
  channel: [channel("two")],
  subject: [workload("two")],
  steps: [
    [TWO, ONE],
    [ONE, { uri: URL }, TWO],
  ],
  branches: [[{ subscriber: TWO }, { subscriber: ONE }], [{ subscriber: { uri: URL } }]],
  schedule: ["0 4 1 1 *", "0 5 1 1 *"],
  timezone: ["UTC", "Local"],
  dataBase64: ["YQ==", "Yg=="],
  "ApiServerSource.resources": shrinking(
    { apiVersion: "v1", kind: "ConfigMap" },
    { apiVersion: "v1", kind: "Service" },
  ),
  "ApiServerSource.serviceAccountName": NAMES,
  owner: [
    { apiVersion: "apps/v1", kind: "ReplicaSet" },
    { apiVersion: "batch/v1", kind: "Job" },
  ],
  namespaceSelector: [{ matchLabels: { one: "1", two: "2" } }, { matchLabels: { one: "1" } }],
  "Service.image": ["dev.local/app:1", "dev.local/app:2"],
  image: [`${IDLE_IMAGE}:1`, `${IDLE_IMAGE}:2`],
  imagePullPolicy: ["Never", "Always"],
  workingDir: ["/tmp", "/"],
  env: shrinking({ name: "ONE", value: "1" }, { name: "TWO", value: SECRET }),
  envFrom: shrinking<object>({ secretRef: { name: "one" } }, { configMapRef: { name: "two" } }),
  resources: [{ requests: { cpu: "0.01", memory: "1Mi" } }, { requests: { cpu: "0.01" } }],
  files: [{ "/etc/one": "1", "/etc/two": "2" }, { "/etc/one": "1" }],
  mounts: [{ "/one": { secret: "one" }, "/two": { emptyDir: {} } }, { "/one": { secret: "one" } }],
  imagePullSecrets: shrinking({ name: "one" }, { name: "two" }),
  nodeSelector: [NODE_LABELS, Object.fromEntries(Object.entries(NODE_LABELS).slice(1))],
  securityContext: securityContexts,
  podSecurityContext: securityContexts,
  tolerations: shrinking({ key: "one", operator: "Exists" }, { key: "two", operator: "Exists" }),
  affinity: shrinking(preference("one"), preference("two")).map((terms) => ({
    nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: terms },
  })),
  topologySpreadConstraints: shrinking(spread("one"), spread("two")),
  port: [8081, 8082],
  protocol: ["http1"],
  readinessProbe: probes,
  livenessProbe: probes,
  startupProbe: probes,
  sidecars: [{ one: { image: IDLE_IMAGE }, two: { image: IDLE_IMAGE } }, { one: { image: IDLE_IMAGE } }],
  initContainers: shrinking({ name: "one", image: IDLE_IMAGE }, { name: "two", image: IDLE_IMAGE }),
  scale: [{ min: 1, max: 2 }, { max: 2 }],
  progressDeadlineSeconds: [200, 300],
  domains: shrinking(`one.${OWN_NAME}.example.com`, `two.${OWN_NAME}.example.com`),
  // With `false`, someone else must have claimed the domain.
  claimDomains: [true],
  certificates: NAMES.map((name) => ({ [`one.${OWN_NAME}.example.com`]: name })),
  canary: [{ percent: 100, tag: "one" }, { percent: 100 }],
  smokeTests: shrinking<object>({ path: "/" }, { path: "/", method: "HEAD" }),
  traffic: [[{ latest: true, percent: 100, tag: "one" }], [{ latest: true, percent: 100 }]],
  revisionName: NAMES.map((name) => `${OWN_NAME}-${name}`),
};

/** By an arg, the others without which it means nothing. */
const WITH_DOMAIN = { domains: [`one.${OWN_NAME}.example.com`] };
const NEEDS: Record<string, object> = {
  sidecars: { port: 8080 },
  claimDomains: WITH_DOMAIN,
  certificates: WITH_DOMAIN,
};

export interface EditCase {
  kind: string;
  /** Such as `delivery.deadLetter.uri`. */
  arg: string;
  /** Going round them adds, changes and removes the arg. One that is required, or has one value, has only two. */
  states: object[];
}

type Path = (string | number)[];

export function editCases(): EditCase[] {
  return APP_KINDS.filter(({ kind }) => !kind.startsWith("Kafka")).flatMap((record) =>
    casesOf(record, record.shape, BASES[record.kind], []),
  );
}

function casesOf(record, shape, parent: object, path: Path): EditCase[] {
  return Object.entries(unwrapped(shape).shape).flatMap(([key, inner]) => {
    const place = [...path, key];
    const id = [record.kind, ...place].join(".");
    if ((path.length === 0 && LEFT_OUT.test(key)) || REFUSED.includes(id)) return [];
    const base = { ...parent, ...NEEDS[key] };
    const values = SAMPLES[id] ?? SAMPLES[key] ?? unwrapped(inner).options ?? USUAL;
    const valid = values.map((value) => withValue(base, place, value)).filter((args) => isValid(record, args));
    const own = { kind: record.kind, arg: place.join("."), states: [base, ...valid.slice(0, 2)] };

    // The args of a pod, a reference and a watched kind are taken whole.
    if (record.kind === "Service" || /^(env|resources|mounts|ref|channel|subject|owner)$/.test(key)) return [own];
    const withArg = place.reduce((value, each) => value?.[each], base) === undefined ? valid.at(-1) : base;
    const isList = unwrapped(inner) instanceof z.ZodArray;
    const entry = isList ? unwrapped(inner).element : inner;
    if (!(unwrapped(entry) instanceof z.ZodObject) || !withArg) return [own];
    // Only beside a reference can a destination have each of its other fields added and removed.
    const hasRef = values === DESTINATIONS ? withValue(base, place, ONE) : withArg;
    return [own, ...casesOf(record, entry, hasRef, isList ? [...place, 0] : place)];
  });
}

function unwrapped(shape): any {
  if (shape instanceof z.ZodOptional) return unwrapped(shape.unwrap());
  if (shape.whenKnown) return unwrapped(shape.whenKnown);
  return shape instanceof z.ZodPipe ? unwrapped(shape.out) : shape;
}

function withValue(args: any, [key, ...rest]: Path, value: unknown): any {
  if (key === undefined) return value;
  return Object.assign(structuredClone(args), { [key]: withValue(args[key], rest, value) });
}

function isValid(record, args: object): boolean {
  const planned = planApp(record, args, { resourceName: OWN_NAME, defaultNamespace: "edits" });
  return !judge(planned.problems, planned).some(isError);
}
