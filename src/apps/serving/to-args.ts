// For `import`: the args that a Service may stand for, and what Serving adds to one.
import { parseDuration, SECOND } from "../../catalog/config/go-values";
import { at, type Data, entriesOf, isData, mapValues, sameData, tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import { keysOf } from "../../core/shapes";
import type { ArgMove, StoredApp } from "../shared/kind";
import { PROBES } from "../pod/containers";
import { nameOfTemplate } from "../pod/contents";
import { movesOfPod, podWithoutDefaults } from "../pod/to-args";
import { serviceShape } from "./args";
import { HTTP_PROTOCOL, PROGRESS_DEADLINE, ROLLOUT_DURATION, VISIBILITY_LABEL } from "./render";
import { AUTOSCALING, SCALE_ANNOTATIONS } from "./scale";
import { spellingsOf } from "./validation/annotations";

const REVISION_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];

export function movesOfService({ labels, annotations, spec }: StoredApp): ArgMove[] {
  const ofRevision = (at({ spec }, ...REVISION_ANNOTATIONS) ?? {}) as Labels;
  const fromAnnotation = (given: Labels, place: string[], key: string, argsOf: (text: string) => Data): ArgMove[] =>
    spellingsOf(key).flatMap((each) =>
      given[each] === undefined ? [] : { from: [[...place, each]], args: argsOf(String(given[each])) },
    );
  const seconds = (text: string): number => Number(parseDuration(text)) / SECOND;
  const ofScale = keysOf(SCALE_ANNOTATIONS).flatMap((arg) => {
    const valueOf = ["metric", "algorithm"].includes(arg) ? String : arg.endsWith("Seconds") ? seconds : Number;
    const moves = fromAnnotation(
      ofRevision,
      REVISION_ANNOTATIONS,
      `${AUTOSCALING}/${SCALE_ANNOTATIONS[arg]}`,
      (text) => ({ scale: { [arg]: valueOf(text) } }),
    );
    return arg === "metric"
      ? moves.map(({ from, args }) => ({ from: [...from, [...REVISION_ANNOTATIONS, `${AUTOSCALING}/class`]], args }))
      : moves;
  });
  const traffic = entriesOf(spec.traffic).map(({ revisionName: revision, percent, tag }) => ({
    ...(revision ? { revision } : { latest: true }),
    percent,
    tag,
  }));
  const revisionName = nameOfTemplate(spec);
  return [
    ...ofScale,
    ...fromAnnotation(ofRevision, REVISION_ANNOTATIONS, PROGRESS_DEADLINE, (text) => ({
      progressDeadlineSeconds: seconds(text),
    })),
    ...fromAnnotation(annotations, ["annotations"], ROLLOUT_DURATION, (text) => ({ rolloutSeconds: seconds(text) })),
    ...fromAnnotation(annotations, ["annotations"], HTTP_PROTOCOL, (text) => ({ redirectHttp: text === "redirected" })),
    ...(labels[VISIBILITY_LABEL]
      ? [{ from: [["labels", VISIBILITY_LABEL]], args: { visibility: labels[VISIBILITY_LABEL] } }]
      : []),
    ...(revisionName ? [{ from: [["spec", "template", "metadata", "name"]], args: { revisionName } }] : []),
    ...(traffic.length > 0 ? [{ from: [["spec", "traffic"]], args: { traffic } }] : []),
    ...movesOfPod(spec, ["spec"], Object.keys(serviceShape.shape)),
  ];
}

export function serviceWithoutDefaults(stored: StoredApp, wasGiven: (...keys: string[]) => boolean): StoredApp {
  const spec = podWithoutDefaults(stored.spec, (index) => (index === 0 ? "user-container" : undefined));
  const pod = at(spec, "template", "spec");
  if (!isData(pod)) return stored;
  const writable = entriesOf(pod.volumes).flatMap((each) =>
    (each.emptyDir ?? each.persistentVolumeClaim ?? each.ephemeral) ? each.name : [],
  );
  const containers = entriesOf(pod.containers).map((container, index, all) => ({
    ...container,
    // Serving numbers nameless containers, and a sidecar needs its name.
    name:
      container.name ??
      (all.length > 1 ? `user-container-${all.slice(0, index).filter(({ name }) => !name).length}` : undefined),
    ...Object.fromEntries(
      PROBES.map((kind) => [kind, probeWithoutDefaults(container[kind], kind === "readinessProbe")]),
    ),
    volumeMounts: entriesOf(container.volumeMounts).map((mount) => ({
      ...mount,
      readOnly: (writable.includes(mount.name) && mount.readOnly) || undefined,
    })),
  }));
  const cleaned = {
    ...without(pod, { timeoutSeconds: 300, containerConcurrency: 0 }),
    // Serving fills this in only once, so one that a manifest sets would go with that manifest's tool.
    ...(pod.enableServiceLinks === false &&
      !wasGiven("spec", "template", "spec", "enableServiceLinks") && { enableServiceLinks: undefined }),
    containers,
  };
  const targets = entriesOf(spec.traffic).map((target) =>
    without(target, { latestRevision: !target.revisionName, percent: 0 }),
  );
  const traffic = sameData(targets, [{ percent: 100 }]) ? undefined : targets;
  return { ...stored, spec: tidy({ ...spec, template: { ...(spec.template as Data), spec: cleaned }, traffic }) };
}

function probeWithoutDefaults(probe: unknown, isReadiness: boolean): unknown {
  if (!isData(probe)) return probe;
  const timing = isReadiness
    ? { successThreshold: 1, ...(probe.periodSeconds ? { failureThreshold: 3, timeoutSeconds: 1 } : {}) }
    : {};
  const cleaned = mapValues(without(probe, timing), (part) =>
    isData(part) ? without(part, { port: 0, service: "" }) : part,
  );
  return isReadiness && sameData(cleaned, { tcpSocket: {} }) ? undefined : cleaned;
}

function without(object: Data, defaults: Data): Data {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => defaults[key] !== value));
}
