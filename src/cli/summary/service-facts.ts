// What a reviewer should know of a Service's change: who can call it, which revision gets the requests, and what that revision runs.
import { BEFORE_RELEASE } from "../../apps/serving/held";
import { HTTP_PROTOCOL, VISIBILITY_LABEL } from "../../apps/serving/render";
import { AUTOSCALING, SCALE_ANNOTATIONS } from "../../apps/serving/scale";
import { type Data, entriesOf, jsonObject, sameData } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { changedKeys, type Fact, fromTo, hiddenName, named, otherFacts, shown } from "./facts";
import { at, type Change, COMPUTED, holds } from "./preview";

const POD = ["spec", "template", "spec"];
const POD_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];

/**
 * The end of the name of a revision's ConfigMap of files or Secret of secrets. Each change of their contents makes a
 * new name.
 */
const CONTENTS_NAME = /-(files|secrets)-[\da-f]{8}(?=")/g;

export function serviceFacts(change: Change): Fact[] {
  const { before, after, action } = change;
  if (action === "create" || action === "import") {
    const text = `${visibilityOf(after)}, with the image ${shown(imagesOf(after).get(""))}`;
    return [{ risk: "new", text }];
  }
  const reasons = revisionReasons(before, after);
  const starts = holds(at(after, "spec", "template"), COMPUTED) ? "may start" : "starts";
  return [
    ...visibilityFacts(before, after),
    ...trafficFacts(change, reasons.length > 0),
    ...(reasons.length > 0
      ? [{ risk: "revision" as const, text: `a new revision ${starts}, for ${named(reasons)}` }]
      : []),
    ...([before, after].every(isReadable) ? [...imageFacts(before, after), ...scaleFacts(before, after)] : []),
    ...fromTo("cut-off", "plain HTTP", ...sides(before, after, "metadata", "annotations", HTTP_PROTOCOL)),
    ...otherFacts(change, ["spec", "template", "traffic", VISIBILITY_LABEL, HTTP_PROTOCOL]),
  ];
}

function sides(before: Data, after: Data, ...keys: string[]): [unknown, unknown] {
  return [at(before, ...keys), at(after, ...keys)];
}

/**
 * Whether the template's parts can be told apart. A secret or an unknown value may stand for a whole object or list.
 */
function isReadable(inputs: Data): boolean {
  const lists = ["containers", "initContainers"].flatMap((list) => at(inputs, ...POD, list));
  return ![at(inputs, ...POD_ANNOTATIONS), ...lists, ...lists.map((each) => at(each, "name"))].some(hiddenName);
}

function visibilityOf(inputs: Data): string {
  const label = at(inputs, "metadata", "labels", VISIBILITY_LABEL);
  return hiddenName(label) ? `visibility ${hiddenName(label)}` : label === "cluster-local" ? label : "public";
}

function visibilityFacts(before: Data, after: Data): Fact[] {
  const from = visibilityOf(before);
  const to = visibilityOf(after);
  if (from === to) return [];
  if (to === "cluster-local")
    return [{ risk: "cut-off", text: "**becomes cluster-local**, so calls from outside fail" }];
  return [{ risk: "exposed", text: to === "public" ? "**becomes public**" : `**may become public** (${to})` }];
}

function trafficFacts({ before, after, ignored }: Change, isNewRevision: boolean): Fact[] {
  // While the traffic is held, the inputs do not tell where the requests go.
  if (ignored?.includes("spec.traffic"))
    return isNewRevision ? [{ risk: "traffic", text: "traffic stays as it was set outside the program" }] : [];
  // The write that begins a release keeps the traffic as it is, and the state has that traffic until another is written.
  const [wasReleased, isReleased] = [before, after].map((inputs) =>
    String(at(inputs, "metadata", "annotations", ANNOTATIONS.traffic)).startsWith(BEFORE_RELEASE),
  );
  if (isReleased) return [];
  const sharesOf = (inputs: Data, latest: string): string => {
    const traffic = at(inputs, "spec", "traffic");
    const hidden = [traffic].flat().map(hiddenName).find(Boolean);
    if (hidden) return hidden;
    const given = entriesOf(traffic);
    const shares = (given.length > 0 ? given : [{ percent: 100 }]).map(({ revisionName, percent = 0, tag }: Data) => {
      const share = typeof percent === "number" ? `${percent}%` : `a share that is ${shown(percent)}`;
      return `${share} ${revisionName ? shown(revisionName) : latest}${tag ? ` (tag ${shown(tag)})` : ""}`;
    });
    return shares.join(", ");
  };
  const from = wasReleased ? "of the last release" : sharesOf(before, "latest");
  const to = sharesOf(after, isNewRevision ? "new revision" : "latest");
  if (from === to) return [];
  const movesAll = to.startsWith("100%") && !from.startsWith(/^100% \S+/.exec(to)?.[0] ?? to);
  return [{ risk: movesAll ? "all-traffic" : "traffic", text: `traffic ${from} → ${movesAll ? `**${to}**` : to}` }];
}

/** The containers by their names. The app's own container is under "". */
function containersOf(inputs: Data): Map<string, unknown> {
  const given = at(inputs, ...POD, "containers");
  const inits = at(inputs, ...POD, "initContainers");
  const all = [given ?? [], inits ?? []].flat();
  return new Map(all.map((each, index) => [index === 0 ? "" : String(at(each, "name")), each]));
}

function imagesOf(inputs: Data): Map<string, unknown> {
  return new Map([...containersOf(inputs)].map(([name, each]) => [name, at(each, "image")]));
}

function imageFacts(before: Data, after: Data): Fact[] {
  const from = imagesOf(before);
  const to = imagesOf(after);
  return [...new Set([...from.keys(), ...to.keys()])].flatMap((name) =>
    fromTo("image", name ? `image of ${shown(name)}` : "image", from.get(name), to.get(name)),
  );
}

function scaleFacts(before: Data, after: Data): Fact[] {
  const places = [
    ...Object.entries(SCALE_ANNOTATIONS).map(([arg, key]) => [
      `scale.${arg}`,
      ...POD_ANNOTATIONS,
      `${AUTOSCALING}/${key}`,
    ]),
    ["containerConcurrency", ...POD, "containerConcurrency"],
  ];
  return places.flatMap(([what = "", ...keys]) => fromTo("scale", shown(what), ...sides(before, after, ...keys)));
}

/**
 * The parts of the template that differ, by the names of their args. No value is given, as `env` often holds
 * credentials.
 */
function revisionReasons(before: Data, after: Data): string[] {
  const templates = sides(before, after, "spec", "template");
  if (sameData(...templates)) return [];
  if (![before, after].every(isReadable)) return ["template"];
  const contentNames = templates.map((each) => new Set(JSON.stringify(each ?? {}).match(CONTENTS_NAME)));
  const ofContents = [...(contentNames[1] ?? [])]
    .filter((name) => !contentNames[0]?.has(name))
    .map((name) => String(name.split("-")[1]));
  const withoutContentNames = (inputs: Data): Data => jsonObject(JSON.stringify(inputs).replace(CONTENTS_NAME, ""));
  const from = withoutContentNames(before);
  const to = withoutContentNames(after);
  const inside = (...keys: string[]): string[] | undefined => changedKeys(...sides(from, to, ...keys));
  const old = containersOf(from);
  const planned = containersOf(to);
  const ofContainers = [...new Set([...old.keys(), ...planned.keys()])].flatMap((name) => {
    const pair = [old.get(name), planned.get(name)] as const;
    if (name) return sameData(...pair) ? [] : [`container ${name}`];
    return (changedKeys(...pair) ?? []).flatMap((field) => (field === "env" ? changedVariables(...pair) : field));
  });
  const ofAnnotations = (inside(...POD_ANNOTATIONS) ?? []).map((key) =>
    key === ANNOTATIONS.sink ? "sink" : key.startsWith(AUTOSCALING) ? "scale" : "podAnnotations",
  );
  const reasons = [
    ...ofContainers,
    ...ofContents,
    ...(inside(...POD) ?? []).filter((field) => !/^(init)?containers$/i.test(field)),
    ...ofAnnotations,
    ...(inside("spec", "template", "metadata") ?? []).flatMap(
      (field) => ({ name: "revisionName", labels: "podLabels" })[field] ?? [],
    ),
  ];
  return reasons.length > 0 ? reasons : ["template"];
}

function changedVariables(...containers: unknown[]): string[] {
  const byName = containers.map((each) =>
    Object.fromEntries(entriesOf(at(each, "env")).map((entry) => [entry.name, entry])),
  );
  const names = changedKeys(...byName) ?? [];
  return names.length > 0 && !names.some(hiddenName) ? names.map((name) => `env.${name}`) : ["env"];
}
