// For `import`: the args that a pod's template may stand for, and what Knative and Kubernetes add to one.
import { at, type Data, entriesOf, isData, mapValues, tidy } from "../../core/data";
import { canonicalQuantity } from "../../core/quantity";
import type { ArgMove } from "../shared/kind";
import { PROBES } from "./containers";
import { nameFrom } from "./volumes";

type Keys = ArgMove["from"][number];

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
];

/** `base` leads to what holds the template, and `known` are the args that the kind has. */
export function movesOfPod(holder: Data, base: Keys, known: string[]): ArgMove[] {
  const [pod, place] = [(at(holder, "template", "spec") ?? {}) as Data, [...base, "template", "spec"]];
  const [own = {}, ...sidecars] = entriesOf(pod.containers);
  const volumes = entriesOf(pod.volumes);
  const move = (from: Keys, args: Data): ArgMove => ({ from: [from], args });
  const whole = (container: Data): Data => Object.assign({}, ...partsOf(container).map(([, args]) => args));

  const ofContainers = [
    // With a name and an image, what is left of it in the raw spec would be taken for a sidecar.
    { ...move([...place, "containers", 0, "name"], { containerName: own.name }), always: true },
    ...partsOf(own).map(([field, args]) => ({
      ...move([...place, "containers", 0, field], args),
      always: field === "image",
    })),
  ];
  // A container that is typed has typed mounts, and they take their volumes along. So all of these go together, or none does.
  const inits = entriesOf(pod.initContainers);
  const withMounts = (container: Data): Data => ({ ...whole(container), mounts: mountsOf(container, volumes) });
  const ofRest = {
    from: [
      [...place, "volumes"],
      [...place, "initContainers"],
      [...place, "containers", 0, "volumeMounts"],
      ...sidecars.map((_, index) => [...place, "containers", index + 1]),
    ],
    args: tidy({
      mounts: mountsOf(own, volumes),
      sidecars: Object.fromEntries(sidecars.map((each) => [String(each.name), withMounts(each)])),
      initContainers: inits.map((each) => ({ name: each.name, ...withMounts(each) })),
    }),
  };
  const moves = [
    ...ofContainers,
    ofRest,
    ...Object.entries(pod).flatMap(([field, value]) =>
      ["initContainers", "volumes"].includes(field)
        ? []
        : move([...place, field], { [field === "securityContext" ? "podSecurityContext" : field]: value }),
    ),
    move([...base, "template", "metadata", "labels"], { podLabels: at(holder, "template", "metadata", "labels") }),
    move([...base, "template", "metadata", "annotations"], {
      podAnnotations: at(holder, "template", "metadata", "annotations"),
    }),
  ];
  return moves.filter(
    ({ args }) =>
      Object.values(args).some((value) => value !== undefined) && Object.keys(args).every((arg) => known.includes(arg)),
  );
}

/** Each field of a container that has args, with those. */
function partsOf(container: Data): [field: string, args: Data][] {
  const [{ containerPort: port, name: protocol } = {}] = entriesOf(container.ports);
  const parts: [string, Data][] = [
    ...PLAIN_FIELDS.map((field): [string, Data] => [field, { [field]: container[field] }]),
    ["ports", tidy({ port, protocol })],
    ...PROBES.map((field): [string, Data] => [field, { [field]: probeArgs(container[field]) }]),
  ];
  return parts.filter(([field]) => container[field] !== undefined);
}

/** Undefined for one that names its port, which only the raw spec can. */
function probeArgs(probe: unknown): unknown {
  if (!isData(probe)) return probe;
  const { httpGet, tcpSocket, ...timing } = probe;
  const { path, port, ...more } = (httpGet ?? tcpSocket ?? {}) as Data;
  if (typeof port === "string") return undefined;
  const isShort = Object.keys(more).length === 0 && (!httpGet || path);
  return isShort ? { ...tidy({ path, port }), ...timing } : probe;
}

function mountsOf({ volumeMounts }: Data, volumes: Data[]): Data {
  const mounts = entriesOf(volumeMounts).map(({ name, mountPath, subPath, readOnly }) => {
    const {
      secret,
      configMap,
      persistentVolumeClaim: claim,
      emptyDir,
    } = volumes.find((each) => each.name === name) ?? {};
    const { secretName, name: configMapName, ...options } = (secret ?? configMap ?? {}) as Data;
    const source = { secret: secretName, configMap: configMapName, claim: at(claim, "claimName"), emptyDir };
    const isFiles = secret !== undefined || configMap !== undefined;
    return [
      mountPath,
      {
        ...source,
        ...options,
        subPath,
        readOnly: (!isFiles && readOnly) || undefined,
        name: name === nameFrom(String(mountPath)) ? undefined : name,
      },
    ];
  });
  return Object.fromEntries(mounts);
}

/** `holder` has the template. Knative gives a nameless container the `defaultName` of its index, and adds `addedVariable` to each. */
export function podWithoutDefaults(
  holder: Data,
  defaultName?: (index: number) => string | undefined,
  addedVariable?: string,
): Data {
  const pod = at(holder, "template", "spec");
  if (!isData(pod)) return holder;
  const lists = ["containers", "initContainers"].filter((list) => Array.isArray(pod[list]));
  const cleaned = lists.map((list) => {
    const containers = entriesOf(pod[list]).map((container, index, all) => {
      // A further container needs its name, or it would be taken for the first.
      const isOnly = all.length === 1 && list === "containers";
      const name =
        isOnly && container.name === defaultName?.(0)
          ? undefined
          : (container.name ?? (index > 0 && list === "containers" ? defaultName?.(index) : undefined));
      const env = entriesOf(container.env).filter((each) => each.name !== addedVariable || each.value !== "batch");
      const ports = entriesOf(container.ports).map(({ protocol, ...port }) =>
        protocol === "TCP" ? port : { ...port, protocol },
      );
      const resources = isData(container.resources)
        ? mapValues(container.resources, (amounts) =>
            mapValues(amounts as Data, (each) => canonicalQuantity(String(each))),
          )
        : undefined;
      return {
        ...container,
        name,
        ports,
        resources,
        env: env.map((each) => ({ ...each, value: each.value === "" ? undefined : each.value })),
      };
    });
    return [list, containers];
  });
  return tidy({
    ...holder,
    template: { ...(holder.template as Data), spec: { ...pod, ...Object.fromEntries(cleaned) } },
  });
}
