// From the args of any kind to its objects and its problems. It is pure, and works on unknown values too.
import type { z } from "zod";
import { type ComponentPlan, DEFAULT_TIMEOUT_SECONDS } from "../core/component";
import { pick } from "../core/data";
import { readWaivers } from "../core/judge";
import { valuesAt } from "../core/marks";
import { overlay } from "../core/merge";
import { type Problem, problem, type Problems } from "../core/problems";
import { readArgs } from "../core/read-args";
import { objectName } from "../core/shapes";
import { quote } from "../core/text";
import { UNKNOWN } from "../core/unknown";
import { checkDestination, destinationsIn } from "./destination";
import type { AppContext, Kind, PlannedObject } from "./kind";

export interface AppPlan extends ComponentPlan {
  /** The component's own object, and then its companions. */
  objects: [PlannedObject, ...PlannedObject[]];
}

export function planApp(kind: Kind, args: unknown, context: AppContext, environmentWaivers?: string[]): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(kind.shape, args, problems);
  const { spec, labels, annotations } = kind.render(settings);
  const inherited = kind.namespaceFrom?.map((arg) => context.namespaces?.[arg]).find(Boolean);
  const { name = context.name, namespace = inherited ?? context.namespace } = settings;

  const destinations = destinationsIn(kind.shape).flatMap((place) => valuesAt(settings, place));
  problems.push(...destinations.flatMap(([path, value]) => checkDestination(value, path, problems)));
  problems.push(...(kind.check?.(settings, spec, context, [...problems]) ?? []));
  problems.push(...checkName(name, kind.names ?? objectName, kind.kind));
  const waivers = readWaivers(settings.skipChecks, environmentWaivers, problems);

  const unknown = (kind.unknownInPreview?.(spec, context) ?? []).map((field) => [field, UNKNOWN]);
  const own = {
    ...pick(kind, ["apiVersion", "kind"]),
    suffix: kind.kind.toLowerCase(),
    path: "name",
    metadata: {
      name,
      namespace,
      labels: overlay(labels, settings.labels),
      annotations: overlay(annotations, settings.annotations),
    },
    spec: { ...spec, ...Object.fromEntries(unknown) },
  };
  return {
    objects: [own, ...(kind.companions?.render(settings, own) ?? [])],
    problems,
    waivers,
    circumstances: [],
    timeoutSeconds: settings.readyTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

function* checkName(name: string, shape: z.ZodType<string>, kind: string): Problems {
  const [issue] = shape.safeParse(name).error?.issues ?? [];
  const cause = `no ${kind} can be called ${quote(name)}`;
  if (issue) yield problem("invalid-value", { path: "name", cause, fix: `Set name to ${issue.message}.` });
}
