// Keeps the spelling of the running Service wherever the rendered Service means the same.
//
// Say that a Service runs with the annotation `autoscaling.knative.dev/minScale: "2"`, and a program adopts it with
// `scale: { min: 2 }`. That arg renders as `autoscaling.knative.dev/min-scale`. Serving reads both names alike, but any change
// of the template makes a new revision. So the running name is kept, and so is the running order of sidecars, volumes and mounts,
// and the name by which a probe asks for the port.
import { at, entriesOf, isData } from "../../core/data";
import { overlay } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { Container, Pod, RevisionTemplate } from "../shared/specs";
import type { ServiceSettings } from "./args";
import { AUTOSCALING, KPA } from "./scale";
import type { Service } from "./types";
import { OF_REVISION, OF_SERVICE, spellingsOf } from "./validation/annotations";

const SCALE_CLASS = `${AUTOSCALING}/class`;
const SCALE_METRIC = `${AUTOSCALING}/metric`;

export function asStored(service: Service, settings: ServiceSettings): Service {
  const { metadata, spec, live } = service;
  if (!live || isUnknown(spec.template)) return service;
  const annotations =
    metadata.annotations && annotationsAsStored(metadata.annotations, live.metadata.annotations, settings);
  const template = templateAsStored(spec.template, live.spec?.template, settings);
  return { ...service, metadata: { ...metadata, annotations }, spec: { ...spec, template } };
}

function templateAsStored(
  { metadata, spec: pod }: RevisionTemplate = {},
  stored: RevisionTemplate = {},
  settings: ServiceSettings,
): RevisionTemplate {
  const annotations =
    metadata?.annotations && annotationsAsStored(metadata.annotations, stored.metadata?.annotations, settings);
  return {
    ...(metadata && { metadata: annotations ? { ...metadata, annotations } : metadata }),
    spec: pod && withStoredPortNames(hasRawOrder(settings) ? pod : podInStoredOrder(pod, stored.spec), stored.spec),
  };
}

/** Whether the raw `spec` has sidecars, volumes or mounts. The user has chosen their order, so nothing is reordered. */
function hasRawOrder({ spec }: ServiceSettings): boolean {
  const pod = at(spec, "template", "spec");
  const containers = entriesOf(at(pod, "containers"));
  const hasLists = Boolean(at(pod, "volumes") ?? at(pod, "initContainers")) || containers.length > 1;
  return hasUnknown(spec) || hasLists || containers.some(({ image, volumeMounts }) => image ?? volumeMounts);
}

/** A readiness or a liveness probe asks the same port whether it has no port, or the name of the container's port. */
function withStoredPortNames(pod: Pod, stored: Pod = {}): Pod {
  if (!Array.isArray(pod.containers)) return pod;
  const containers = pod.containers.map((container, index) => {
    let result = container;
    for (const kind of ["readinessProbe", "livenessProbe"] as const) {
      for (const handler of ["httpGet", "tcpSocket"] as const) {
        const action = container[kind]?.[handler];
        const port = stored.containers?.[index]?.[kind]?.[handler]?.port;
        if (isData(action) && action.port === undefined && port === (container.ports?.[0]?.name || "http"))
          result = overlay(result, { [kind]: { [handler]: { port } } });
      }
    }
    return result;
  });
  return { ...pod, containers };
}

/** Respells the annotations that typed args have rendered. An annotation that the user wrote out stays as it was written. */
function annotationsAsStored(planned: Labels, stored: Labels = {}, settings: ServiceSettings): Labels {
  const writtenByUser = JSON.stringify([settings.annotations, settings.podAnnotations, settings.spec]);
  const isWrittenByUser = (key: string): boolean => writtenByUser.includes(`"${key}"`);
  // `scale.metric` also renders the class of its autoscaler. A Service that runs with the same metric and no class
  // does not gain the class of Knative's own autoscaler, which is the default.
  const runsWithoutClass = stored[SCALE_CLASS] === undefined && stored[SCALE_METRIC] === planned[SCALE_METRIC];

  const entries = Object.entries(planned).flatMap(([key, text]) => {
    const valueKind = OF_REVISION[key] ?? OF_SERVICE[key];
    if (!valueKind || isWrittenByUser(key)) return [[key, text]];
    if (key === SCALE_CLASS && text === KPA && runsWithoutClass) return [];

    const storedKey = spellingsOf(key).find((each) => stored[each] !== undefined && !isWrittenByUser(each));
    if (!storedKey) return [[key, text]];
    // A value has several spellings too, such as `1m` and `60s`.
    const storedText = String(stored[storedKey]);
    const meaningOf = (each: string): unknown => valueKind.read(String(each), { key, minor: Infinity });
    return [[storedKey, meaningOf(storedText) === meaningOf(text) ? storedText : text]];
  });
  return Object.fromEntries(entries);
}

/** The args `sidecars` and `mounts` are maps, which have no order. So the lists that they render take the running order. */
function podInStoredOrder(pod: Pod, stored: Pod = {}): Pod {
  const [appContainer = {}, ...sidecars] = pod.containers ?? [];
  const containers = [appContainer, ...inStoredOrder(sidecars, stored.containers, "name")];
  return overlay(pod, {
    containers: withMountsInStoredOrder(containers, stored.containers),
    ...(pod.initContainers && { initContainers: withMountsInStoredOrder(pod.initContainers, stored.initContainers) }),
    ...(pod.volumes && { volumes: inStoredOrder(pod.volumes, stored.volumes, "name") }),
  });
}

/** Each container is compared with the stored container at the same place in the list. */
function withMountsInStoredOrder(containers: Container[], stored: Container[] = []): Container[] {
  return containers.map((container, index) => {
    if (!container.volumeMounts) return container;
    const volumeMounts = inStoredOrder(container.volumeMounts, stored[index]?.volumeMounts, "mountPath");
    return { ...container, volumeMounts };
  });
}

/** Sorts the entries as `stored` has them, matching them by the field `key`. New entries come last, in their own order. */
function inStoredOrder<Entry extends object>(entries: Entry[], stored: Entry[] = [], key: keyof Entry): Entry[] {
  const placeOf = (entry: Entry): number => {
    const index = stored.findIndex((each) => each[key] === entry[key]);
    return index === -1 ? stored.length : index;
  };
  return entries.toSorted((a, b) => placeOf(a) - placeOf(b));
}
