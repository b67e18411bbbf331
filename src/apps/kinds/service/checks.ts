// What Serving's webhook would refuse. It cannot be asked in a preview that installs it, and it does not name our args.
import { checkResources } from "../../../core/container";
import { at, type Data, entriesOf } from "../../../core/data";
import { checkRequired, isFaulty, type Problem, problem, type Problems } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import type { ServiceSettings } from "./args";
import { SCALE_ANNOTATIONS } from "./render";

/** The queue-proxy listens on these, in the same pod. */
const RESERVED_PORTS = [8008, 8012, 8013, 8022, 9090, 9091];
const RESERVED_VARIABLES = ["PORT", "K_SERVICE", "K_CONFIGURATION", "K_REVISION"];

const RAW_CONTAINERS = "spec.template.spec.containers";

/** `found` holds the problems of the args' shape, whose values were left out of the settings. */
export function* checkService(settings: ServiceSettings, spec: Data, found: Problem[]): Problems {
  const [container] = entriesOf(at(spec, "template", "spec", "containers"));
  const annotations = at(spec, "template", "metadata", "annotations");
  const [min, max] = [SCALE_ANNOTATIONS.min, SCALE_ANNOTATIONS.max].map((key) => at(annotations, key));
  if (container && !hasUnknown(settings.spec))
    yield* checkRequired("image", container.image, "Set it to the image of your app.", found);
  yield* checkPort(settings, container);
  yield* checkEnv(settings, container, found);
  yield* checkResources(settings.resources ?? {}, undefined, "resources");
  if (Number(max) > 0 && Number(min) > Number(max)) {
    const path = settings.scale ? "scale" : "spec.template.metadata.annotations";
    const cause = `the minimum of ${min} pods is above the maximum of ${max}`;
    yield problem("scale-bounds", { path, cause, fix: "Lower the minimum, or raise the maximum." });
  }
  if (!isFaulty("traffic", found))
    yield* checkTraffic(spec.traffic, settings.spec?.traffic ? "spec.traffic" : "traffic");
}

function* checkPort(settings: ServiceSettings, container: Data | undefined): Problems {
  const port = Number(entriesOf(container?.ports)[0]?.containerPort);
  if (!RESERVED_PORTS.includes(port)) return;
  const path = port === settings.port ? "port" : RAW_CONTAINERS;
  const cause = `Serving keeps the port ${port} for its queue-proxy`;
  yield problem("reserved", { path, cause, fix: `Use none of ${listed(RESERVED_PORTS.map(String))}.` });
}

function* checkEnv({ env = [] }: ServiceSettings, container: Data | undefined, found: Problem[]): Problems {
  for (const subject of entriesOf(container?.env).map(({ name }) => String(name))) {
    if (!RESERVED_VARIABLES.includes(subject)) continue;
    const index = env.findIndex(({ name }) => name === subject);
    const path = index < 0 ? RAW_CONTAINERS : pathTo("env", index, "name");
    const fix = subject === "PORT" ? "Remove it, and set port." : "Remove it, or use another name.";
    yield problem("reserved", { path, cause: `Serving sets ${subject} itself`, fix, subject });
  }
  for (const [index, variable] of env.entries()) {
    if (isUnknown(variable) || isFaulty("env", found)) continue;
    const { name, value, valueFrom } = variable as Data;
    yield* checkRequired(pathTo("env", index, "name"), name, "Give the variable a name.", found);
    if (value && valueFrom && !isUnknown(value) && !isUnknown(valueFrom)) {
      const cause = `${quote(name)} has both value and valueFrom`;
      yield problem("invalid-value", { path: pathTo("env", index), cause, fix: "Keep one." });
    }
  }
}

function* checkTraffic(traffic: unknown, path: string): Problems {
  if (!Array.isArray(traffic) || traffic.length === 0) return;
  const refuse = (where: string, cause: string, fix: string): Problem =>
    problem("traffic-split", { path: where, cause, fix });
  for (const [index, target] of traffic.entries()) {
    if (hasUnknown(target)) continue;
    const [latest, revision, tag] = ["latestRevision", "revisionName", "tag"].map((key) => at(target, key));
    // Serving takes a target that names nothing for the latest, so the raw spec may hold one.
    const namesNone = !revision && (latest === false || (!latest && path === "traffic"));
    if (namesNone || (latest && revision)) {
      const cause = namesNone ? "this names no revision" : "this names both the latest revision and another";
      yield refuse(pathTo(path, index), cause, "Set either latest: true, or the name of a revision.");
    }
    if (tag && traffic.slice(0, index).some((other) => at(other, "tag") === tag))
      yield refuse(pathTo(path, index, "tag"), `an earlier target has the tag ${quote(tag)} too`, "Use each tag once.");
  }
  if (traffic.some((target) => isUnknown(target) || isUnknown(at(target, "percent")))) return;
  const total = traffic.reduce((sum: number, target) => sum + Number(at(target, "percent") ?? 0), 0);
  if (total !== 100) yield refuse(path, `the shares add up to ${total} percent`, "Make them add up to 100.");
}
