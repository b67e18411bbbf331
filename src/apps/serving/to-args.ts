// For `import`: turns a Service into args, and removes what Serving has added to it.
// The Service comes from a user's manifest and has not been checked, so its lists are read with `entriesOf`.
import { parseDuration, SECOND } from "../../catalog/config/go-values";
import { type Data, entriesOf, isData, mapValues, sameData, tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import { keysOf } from "../../core/shapes";
import type { ArgMove, StoredApp } from "../shared/kind";
import type { Container, Pod, Probe, ServiceSpec, TrafficTarget, Volume, VolumeMount } from "../shared/specs";
import { PROBES } from "../pod/containers";
import { nameOfTemplate } from "../pod/contents";
import { movesOfPod, podWithoutDefaults } from "../pod/to-args";
import { serviceShape } from "./args";
import { HTTP_PROTOCOL, PROGRESS_DEADLINE, ROLLOUT_DURATION, VISIBILITY_LABEL } from "./render";
import { AUTOSCALING, SCALE_ANNOTATIONS } from "./scale";
import { movesOfSink } from "./sink";
import { spellingsOf } from "./validation/annotations";

const REVISION_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];

/** The fields that Serving fills in from its `defaults` config. */
export const CONFIGURABLE_FIELDS = [["timeoutSeconds"], ["containerConcurrency"], ["containers", 0, "name"]].map(
  (keys) => ["spec", "template", "spec", ...keys],
);

export function movesOfService({ labels, annotations, spec }: StoredApp): ArgMove[] {
  const { template }: ServiceSpec = spec;
  const ofRevision = template?.metadata?.annotations ?? {};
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
    // The arg `scale.metric` renders the autoscaler's class too, so it replaces both annotations.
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
    ...movesOfSink(spec),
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
  const pod: Pod | undefined = spec.template?.spec;
  if (!isData(pod)) return stored;
  // Serving sets this only when it creates a Service. Where a manifest has set it, it must become an arg: the field would
  // otherwise be removed when Pulumi takes over from the tool that applied the manifest.
  const hasDefaultServiceLinks =
    pod.enableServiceLinks === false && !wasGiven("spec", "template", "spec", "enableServiceLinks");
  const cleaned = {
    ...without(pod, { timeoutSeconds: 300, containerConcurrency: 0 }),
    ...(hasDefaultServiceLinks && { enableServiceLinks: undefined }),
    containers: containersWithoutDefaults(pod),
  };
  const givenTargets: TrafficTarget[] = entriesOf(stored.spec.traffic);
  const targets = givenTargets.map((target) => without(target, { latestRevision: !target.revisionName, percent: 0 }));
  const traffic = sameData(targets, [{ percent: 100 }]) ? undefined : targets;
  return { ...stored, spec: tidy({ ...spec, template: { ...spec.template, spec: cleaned }, traffic }) };
}

function containersWithoutDefaults(pod: Pod): Container[] {
  const volumes: Volume[] = entriesOf(pod.volumes);
  const containers: Container[] = entriesOf(pod.containers);
  const writable = volumes
    .filter((each) => each.emptyDir ?? each.persistentVolumeClaim ?? each.ephemeral)
    .map(({ name }) => name);
  return containers.map((container, index) => {
    const mounts: VolumeMount[] = entriesOf(container.volumeMounts);
    const namelessBefore = containers.slice(0, index).filter(({ name }) => !name).length;
    return {
      ...container,
      // The arg `sidecars` needs names, so each nameless container gets the name that Serving would give it.
      name: container.name ?? (containers.length > 1 ? `user-container-${namelessBefore}` : undefined),
      ...Object.fromEntries(
        PROBES.map((kind) => [kind, probeWithoutDefaults(container[kind], kind === "readinessProbe")]),
      ),
      // Serving makes the mounts of all other volumes read-only.
      volumeMounts: mounts.map((mount) => ({
        ...mount,
        readOnly: (writable.includes(mount.name) && mount.readOnly) || undefined,
      })),
    };
  });
}

function probeWithoutDefaults(probe: Probe | undefined, isReadiness: boolean): Probe | undefined {
  if (!isData(probe)) return probe;
  const timing = isReadiness
    ? { successThreshold: 1, ...(probe.periodSeconds ? { failureThreshold: 3, timeoutSeconds: 1 } : {}) }
    : {};
  const cleaned = mapValues(without(probe, timing), (part) =>
    isData(part) ? without(part, { port: 0, service: "" }) : part,
  );
  return isReadiness && sameData(cleaned, { tcpSocket: {} }) ? undefined : cleaned;
}

/** The object without the fields that have their default values. */
function without(object: Data, defaults: Data): Data {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => defaults[key] !== value));
}
