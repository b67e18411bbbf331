// The pod of a kind that is no Service: a ContainerSource's, and that of a JobSink's Jobs.
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { conformer } from "../../core/conform";
import { checkResources, type Resources } from "../../core/container";
import { at, type Data, isData, pick, tidy } from "../../core/data";
import { invalid, type Problem, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { type fields, keysOf } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { AppFacts } from "../shared/app";
import type { AppSettings } from "../shared/args";
import { checkGiven, known, neverReady } from "../shared/field-checks";
import { object } from "../shared/field-types";
import type { Draft, Kind } from "../shared/kind";
import { Origins } from "../shared/origins";
import type { Pod } from "../shared/specs";
import { POD, PORT_HANDLERS, PROBES, renderContainers } from "./containers";
import { checkForKubernetes } from "./kubernetes";
import { appPodFields, podSpecFields } from "./pod-args";
import { mergeRawSpec } from "./raw-spec";
import { movesOfPod } from "./to-args";
import { containersOf } from "./view";
import { Volumes } from "./volumes";

type Settings = z.output<ReturnType<typeof fields<typeof appPodFields>>> & AppSettings;

export const POD_TEMPLATE = object({ metadata: FIELDS.TemplateMetadata, spec: FIELDS.PodSpec });

const conform = conformer({ ifUnknown: () => ({ cause: "a pod has no such field" }) });

/**
 * All that a kind needs for a pod whose template is at `keys` in its spec. The work is done as if it stood where a Service has
 * its own. `defaults` are the fields that the pod gets where the args leave them out.
 */
export function podAt(
  keys: string[],
  defaults: { containerName?: string; restartPolicy?: string } = {},
): Pick<Kind<Settings>, "names" | "podAt" | "moves"> & {
  renderMore(settings: Settings, facts: AppFacts): Omit<Draft, "spec"> & { raw: Data };
} {
  return {
    // It is the value of a label on its contents, and Eventing makes it one too.
    names: is.namespaceName,
    podAt: keys,
    renderMore(settings, facts) {
      const [origins, problems] = [new Origins(), [] as Problem[]];
      const { containerName = defaults.containerName, podLabels: labels, podAnnotations: annotations } = settings;
      const volumes = new Volumes(origins, facts);
      const pod = {
        ...pick(settings, keysOf(podSpecFields)),
        restartPolicy: defaults.restartPolicy,
      };
      origins.copied(POD, "", pod);
      const securityContext = settings.podSecurityContext;
      origins.copied(pathTo(POD, "securityContext"), "podSecurityContext", securityContext);
      const typed = tidy({
        template: {
          metadata: { labels, annotations },
          spec: { ...pod, securityContext, ...renderContainers({ ...settings, containerName }, origins, volumes) },
        },
      });
      const raw = at(settings.spec, ...keys);
      const merged = mergeRawSpec(typed, isData(raw) ? raw : undefined, origins, problems);
      const found: Problem[] = [];
      const template =
        conform(merged.template as { metadata?: Data; spec?: Pod } | undefined, POD_TEMPLATE, "spec.template", found) ??
        {};
      const isKnown = ![settings.spec, raw, template].some(isUnknown);
      problems.push(
        ...volumes.problems,
        ...origins.inArgs([...found, ...(isKnown ? checkPod(template.spec ?? {}, template.metadata) : [])]),
      );
      const inRawSpec = (each: Problem): Problem => ({
        ...each,
        path: each.path.replace(/^spec(?=\.template)/, pathTo("spec", ...keys)),
      });
      const spec =
        raw === undefined || isData(raw)
          ? replacedAt(settings.spec ?? {}, [...keys, "template"], template)
          : (settings.spec as Data);
      return { raw: spec, contents: volumes.contents, problems: problems.map(inRawSpec) };
    },
    moves: ({ spec }) => [
      ...movesOfPod((at(spec, ...keys) ?? {}) as Data, ["spec", ...keys], Object.keys(appPodFields)),
      ...(defaults.restartPolicy ? [{ from: [["spec", ...keys, "template", "spec", "restartPolicy"]], args: {} }] : []),
    ],
  };
}

function replacedAt(value: unknown, [key, ...rest]: string[], by: unknown): Data {
  if (key === undefined) return by as Data;
  return value === undefined || isData(value)
    ? { ...value, [key]: replacedAt(at(value, key), rest, by) }
    : (value as Data);
}

function* checkPod(pod: Pod, metadata: Data | undefined): Problems {
  yield* checkGiven(pod, POD, ["containers"]);
  for (const { container, path, role } of containersOf(pod)) {
    // Eventing looks only at the containers that keep running.
    yield* checkGiven(container, path, ["image"], role === "init" ? neverReady : invalid);
    for (const [variable, place] of known(container.env, pathTo(path, "env")))
      yield* checkGiven(variable, place, ["name"], neverReady);
    for (const kind of PROBES)
      for (const handler of PORT_HANDLERS)
        yield* checkGiven(container[kind]?.[handler], pathTo(path, kind, handler), ["port"], neverReady);
    yield* checkResources((container.resources ?? {}) as Resources, undefined, pathTo(path, "resources"));
  }
  yield* checkForKubernetes(pod, metadata);
}
