// For `import`: turns a pod template into args, and removes what Knative and Kubernetes have added to it.
// The template comes from a user's manifest and has not been checked, so its lists are read with `entriesOf`.
import { at, type Data, entriesOf, isData, mapValues, replacedAt, tidy } from "../../core/data";
import { canonicalQuantity } from "../../core/quantity";
import type { ArgMove } from "../shared/kind";
import type {
  Container,
  ContainerPort,
  EnvVar,
  Pod,
  PodTemplateSpec,
  Probe,
  Volume,
  VolumeMount,
} from "../shared/specs";
import { PROBES } from "./containers";
import { nameFrom } from "./volumes";

/** The object that has the pod template: the spec of a Service, of a ContainerSource or of a Job. */
type TemplateParent = { template?: PodTemplateSpec };

type Keys = ArgMove["from"][number];

/** The fields of a container that are args under the same names. */
const PLAIN_FIELDS = [
  "image",
  "imagePullPolicy",
  "command",
  "args",
  "workingDir",
  "env",
  "envFrom",
  "resources",
  "securityContext",
] as const;

/** `base` is the path of `parent`, such as `["spec", "job", "spec"]`. Only moves to the args in `kindArgs` are returned. */
export function movesOfPod(parent: TemplateParent, base: Keys, kindArgs: string[]): ArgMove[] {
  const pod: Pod = parent.template?.spec ?? {};
  const metadata = parent.template?.metadata;
  const place = [...base, "template", "spec"];
  const [own = {}, ...sidecars]: Container[] = entriesOf(pod.containers);
  const initContainers: Container[] = entriesOf(pod.initContainers);
  const volumes: Volume[] = entriesOf(pod.volumes);
  const allMounts = [own, ...sidecars, ...initContainers].flatMap((each): VolumeMount[] =>
    entriesOf(each.volumeMounts),
  );
  const move = (from: Keys, args: Data): ArgMove => ({ from: [from], args });

  const ofOwnContainer = [
    // The name and the image always become args. If the raw spec kept both, the rest of the container would be taken for a sidecar.
    { ...move([...place, "containers", 0, "name"], { containerName: own.name }), always: true },
    ...argsByField(own).map(([field, args]) => ({
      ...move([...place, "containers", 0, field], args),
      always: field === "image",
    })),
  ];
  const containerArgs = (container: Container): Data => ({
    ...Object.assign({}, ...argsByField(container).map(([, args]) => args)),
    mounts: mountArgs(container, volumes, allMounts),
  });
  // The arg `mounts` renders both a mount and its volume, and containers can share a volume. So the volumes, the mounts and the
  // further containers become args in one move, or all stay in the raw spec.
  const ofVolumesAndFurtherContainers = {
    from: [
      [...place, "volumes"],
      [...place, "initContainers"],
      [...place, "containers", 0, "volumeMounts"],
      ...sidecars.map((_, index) => [...place, "containers", index + 1]),
    ],
    args: tidy({
      mounts: mountArgs(own, volumes, allMounts),
      sidecars: Object.fromEntries(sidecars.map((each) => [String(each.name), containerArgs(each)])),
      initContainers: initContainers.map((each) => ({ name: each.name, ...containerArgs(each) })),
    }),
  };
  const ofPod = Object.entries(pod)
    .filter(([field]) => !["initContainers", "volumes"].includes(field))
    .map(([field, value]) =>
      move([...place, field], { [field === "securityContext" ? "podSecurityContext" : field]: value }),
    );
  const moves = [
    ...ofOwnContainer,
    ofVolumesAndFurtherContainers,
    ...ofPod,
    move([...base, "template", "metadata", "labels"], { podLabels: metadata?.labels }),
    move([...base, "template", "metadata", "annotations"], { podAnnotations: metadata?.annotations }),
  ];
  return moves.filter(
    ({ args }) =>
      Object.values(args).some((value) => value !== undefined) &&
      Object.keys(args).every((arg) => kindArgs.includes(arg)),
  );
}

/** The args for each field that a container sets. The field `ports`, for example, gives `port` and `protocol`. */
function argsByField(container: Container): [field: keyof Container, args: Data][] {
  const [{ containerPort: port, name: protocol } = {}]: ContainerPort[] = entriesOf(container.ports);
  const all: [keyof Container, Data][] = [
    ...PLAIN_FIELDS.map((field): [keyof Container, Data] => [field, { [field]: container[field] }]),
    ["ports", tidy({ port, protocol })],
    ...PROBES.map((field): [keyof Container, Data] => [field, { [field]: probeArgs(container[field]) }]),
  ];
  return all.filter(([field]) => container[field] !== undefined);
}

/**
 * The short form `{ path, port }` where that says everything. A port that is given by name is left out: Serving admits only
 * the name of the container's own port, and that port is the default.
 */
function probeArgs(probe: Probe | undefined): Data | undefined {
  if (!isData(probe)) return probe;
  const { httpGet, tcpSocket, ...timing } = probe;
  const { path, port: given, ...more }: Probe["httpGet"] = httpGet ?? tcpSocket ?? {};
  const port = typeof given === "string" ? undefined : given;
  const isShort = Object.keys(more).length === 0 && (!httpGet || path);
  if (isShort) return { ...tidy({ path, port }), ...timing };
  return { ...probe, [httpGet ? "httpGet" : "tcpSocket"]: { path, port, ...more } };
}

/** The arg `mounts` of a container. `allMounts` are those of the whole pod. */
function mountArgs(container: Container, volumes: Volume[], allMounts: VolumeMount[]): Data {
  const volumeMounts: VolumeMount[] = entriesOf(container.volumeMounts);
  const mounts = volumeMounts.map(({ name, mountPath, subPath, readOnly }) => {
    const { secret, configMap, persistentVolumeClaim, emptyDir } = volumes.find((each) => each.name === name) ?? {};
    const {
      secretName,
      name: configMapName,
      ...options
    }: Volume["secret"] & Volume["configMap"] = secret ?? configMap ?? {};
    const source = { secret: secretName, configMap: configMapName, claim: persistentVolumeClaim?.claimName, emptyDir };
    const isAlwaysReadOnly = secret !== undefined || configMap !== undefined;
    // Mounts at different paths share a volume only if each names it.
    const hasDefaultName = allMounts.every(
      (each) => each.name !== name || (each.mountPath === mountPath && name === nameFrom(String(mountPath))),
    );
    return [
      mountPath,
      {
        ...source,
        ...options,
        subPath,
        readOnly: (!isAlwaysReadOnly && readOnly) || undefined,
        name: hasDefaultName ? undefined : name,
      },
    ];
  });
  return Object.fromEntries(mounts);
}

/**
 * Removes the defaults from the pod template in `parent`. `defaultName` gives the name that Knative gives to a nameless container
 * at an index. `addedVariable` is the variable that Knative adds to each container, with the value `batch`.
 */
export function podWithoutDefaults(
  parent: TemplateParent,
  defaultName?: (index: number) => string | undefined,
  addedVariable?: string,
): TemplateParent {
  const pod = parent.template?.spec;
  if (!isData(pod)) return parent;
  const lists = (["containers", "initContainers"] as const).filter((list) => Array.isArray(pod[list]));
  const cleaned = lists.map((list) => {
    const containers: Container[] = entriesOf(pod[list]);
    const nameOf = ({ name }: Container, index: number): string | undefined => {
      if (list === "initContainers") return name ?? undefined;
      if (containers.length === 1 && (!name || name === defaultName?.(0))) return undefined;
      // A sidecar needs a name, or it would be taken for the app's own container.
      return name ?? (index > 0 ? defaultName?.(index) : undefined);
    };
    return [
      list,
      containers.map((each, index) => ({
        ...containerWithoutDefaults(each, addedVariable),
        name: nameOf(each, index),
      })),
    ];
  });
  const volumes = Array.isArray(pod.volumes) ? pod.volumes.map(volumeWithoutDefaults) : pod.volumes;
  return tidy({
    ...parent,
    template: { ...parent.template, spec: { ...pod, volumes, ...Object.fromEntries(cleaned) } },
  });
}

function volumeWithoutDefaults(volume: Volume): Volume {
  if (at(volume, "persistentVolumeClaim", "readOnly") !== false) return volume;
  return replacedAt(volume, ["persistentVolumeClaim", "readOnly"], undefined) as Volume;
}

function containerWithoutDefaults(container: Container, addedVariable: string | undefined): Container {
  const env: EnvVar[] = entriesOf(container.env);
  const ports: ContainerPort[] = entriesOf(container.ports);
  const canonical = (amounts: unknown): Data => mapValues(amounts as Data, (each) => canonicalQuantity(String(each)));
  return {
    ...container,
    ports: ports.map(({ protocol, ...port }) => (protocol === "TCP" ? port : { ...port, protocol })),
    resources: isData(container.resources) ? mapValues(container.resources, canonical) : undefined,
    env: env
      .filter(({ name, value }) => name !== addedVariable || value !== "batch")
      .map((variable) => ({ ...variable, value: variable.value === "" ? undefined : variable.value })),
  };
}
