// Renders and checks the pod of a kind other than a Service: the pod of a ContainerSource, and that of a JobSink's Jobs.
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { conformer } from "../../core/conform";
import { checkResources, type Resources } from "../../core/container";
import { at, type Data, isData, pick, replacedAt, tidy } from "../../core/data";
import type { Dependency } from "../../core/owned-objects";
import { invalid, type Problem, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { type fields, keysOf } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { AppFacts, AppObject } from "../shared/app";
import type { AppSettings } from "../shared/args";
import { checkGiven, neverReady } from "../shared/field-checks";
import { object } from "../shared/field-types";
import type { Draft, Kind } from "../shared/kind";
import { Origins } from "../shared/origins";
import type { Pod, TemplateMetadata } from "../shared/specs";
import { POD, renderContainers } from "./containers";
import { dependenciesOfPod } from "./dependencies";
import { checkForKubernetes } from "./kubernetes";
import { checkWorkloadPod } from "./kubernetes/workload";
import { appPodFields, podSpecFields } from "./pod-args";
import { mergeRawSpec } from "./raw-spec";
import { movesOfPod } from "./to-args";
import { containersOf } from "./view";
import { Volumes } from "./volumes";

type Settings = z.output<ReturnType<typeof fields<typeof appPodFields>>> & AppSettings;

const POD_TEMPLATE = object({ metadata: FIELDS.TemplateMetadata, spec: FIELDS.PodSpec });

const conform = conformer({ ifUnknown: () => ({ cause: "a pod has no such field" }) });

interface PodTemplate {
  metadata?: TemplateMetadata;
  spec?: Pod;
}

/** What the pod gets where the args leave it out. */
interface PodDefaults {
  containerName?: string;
  restartPolicy?: string;
  /** The mistakes that only the pod of this kind can have. */
  check?(pod: Pod): Problems;
}

/** `raw` is the user's raw `spec`, with the whole rendered template in its place. */
type RenderedPod = Omit<Draft, "spec"> & { raw: Data };

/**
 * The members of a kind's record that deal with its pod. `keys` lead from the spec to the object that has the pod's `template`:
 * none for a ContainerSource, and `["job", "spec"]` for a JobSink.
 */
export function podAt(
  keys: string[],
  defaults: PodDefaults = {},
): Pick<Kind<Settings>, "names" | "podAt" | "moves"> & {
  observe(app: { main: AppObject }): Promise<{ dependencies: Dependency[] }>;
  renderMore(settings: Settings, facts: AppFacts): RenderedPod;
} {
  // `import` may drop a `restartPolicy` that the default renders again.
  const dropRestartPolicy = { from: [["spec", ...keys, "template", "spec", "restartPolicy"]], args: {} };
  return {
    // The name must be as plain as a namespace's, since it becomes the value of a label: ours on the contents, and Eventing's.
    names: is.namespaceName,
    podAt: keys,
    renderMore: (settings, facts) => renderPod(settings, facts, keys, defaults),
    // A JobSink is Ready before it has any pod, so no readiness wait would show that an object is missing.
    observe: async ({ main: { metadata, spec } }) => ({
      dependencies: dependenciesOfPod(at(spec, ...keys, "template", "spec"), metadata.namespace, {
        path: pathTo("spec", ...keys, "template"),
        user: "its pod",
      }),
    }),
    moves: ({ spec }) => [
      ...movesOfPod((at(spec, ...keys) ?? {}) as Data, ["spec", ...keys], Object.keys(appPodFields)),
      ...(defaults.restartPolicy ? [dropRestartPolicy] : []),
    ],
  };
}

/**
 * The code for pods is shared with the Service, and so takes the template to be at `spec.template`. The template and the
 * paths of its problems are moved to their real place at the end.
 */
function renderPod(settings: Settings, facts: AppFacts, keys: string[], defaults: PodDefaults): RenderedPod {
  const origins = new Origins();
  const volumes = new Volumes(origins, facts);
  const fromTypedArgs = { template: renderTemplate(settings, defaults, origins, volumes) };

  const problems: Problem[] = [];
  const raw = at(settings.spec, ...keys);
  const merged = mergeRawSpec(tidy(fromTypedArgs), isData(raw) ? raw : undefined, origins, problems);
  const ofTemplate: Problem[] = [];
  const template = conform(merged.template as PodTemplate | undefined, POD_TEMPLATE, "spec.template", ofTemplate) ?? {};
  const isKnown = ![settings.spec, raw, template].some(isUnknown);
  if (isKnown)
    ofTemplate.push(
      ...checkPod(template.spec ?? {}, template.metadata),
      ...(defaults.check?.(template.spec ?? {}) ?? []),
    );
  problems.push(...volumes.problems, ...origins.inArgs(ofTemplate));

  const atRealPath = (each: Problem): Problem => ({
    ...each,
    path: each.path.replace(/^spec(?=\.template)/, pathTo("spec", ...keys)),
  });
  const hasPlaceForTemplate = raw === undefined || isData(raw);
  const spec = hasPlaceForTemplate ? replacedAt(settings.spec ?? {}, [...keys, "template"], template) : settings.spec;
  return { raw: spec as Data, contents: volumes.contents, problems: problems.map(atRealPath) };
}

/** The template from every arg but the raw `spec`. */
function renderTemplate(settings: Settings, defaults: PodDefaults, origins: Origins, volumes: Volumes): Data {
  const { containerName = defaults.containerName, podSecurityContext: securityContext } = settings;
  const pod = { ...pick(settings, keysOf(podSpecFields)), restartPolicy: defaults.restartPolicy };
  origins.copied(POD, "", pod);
  origins.copied(pathTo(POD, "securityContext"), "podSecurityContext", securityContext);
  return {
    metadata: { labels: settings.podLabels, annotations: settings.podAnnotations },
    spec: { ...pod, securityContext, ...renderContainers({ ...settings, containerName }, origins, volumes) },
  };
}

function* checkPod(pod: Pod, metadata: TemplateMetadata | undefined): Problems {
  yield* checkGiven(pod, POD, ["containers"]);
  for (const { container, path, role } of containersOf(pod)) {
    // Eventing's webhook does not look at init containers, so it admits one that has no image.
    yield* checkGiven(container, path, ["image"], role === "init" ? neverReady : invalid);
    yield* checkResources((container.resources ?? {}) as Resources, undefined, pathTo(path, "resources"));
  }
  yield* checkWorkloadPod(pod);
  yield* checkForKubernetes(pod, metadata);
}
