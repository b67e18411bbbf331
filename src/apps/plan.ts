// From the args of any kind to its objects and its problems. It is pure, and works on unknown values too.
import type { z } from "zod";
import { DEFAULT_TIMEOUT_SECONDS } from "../core/component";
import { pick } from "../core/data";
import { readWaivers } from "../core/judge";
import { valuesAt } from "../core/marks";
import { overlay } from "../core/merge";
import { type Problem, problem, type Problems } from "../core/problems";
import { readArgs } from "../core/read-args";
import { objectName } from "../core/shapes";
import { quote } from "../core/text";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { checkDestination, destinationsIn } from "./destination";
import type { AppContext, AppPlan, Kind } from "./kind";

export function planApp(kind: Kind, args: unknown, context: AppContext, environmentWaivers?: string[]): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(kind.shape, args, problems);
  const { spec, labels, annotations } = kind.render(settings);
  const { name = context.name } = settings;
  const { namespace, namedNamespace } = chooseNamespace(settings.namespace, context, problems);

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
  own.spec = kind.withDefaults?.(own, context) ?? own.spec;
  return {
    objects: [own, ...(kind.companions?.render(settings, own) ?? [])],
    problems,
    waivers,
    circumstances: [],
    timeoutSeconds: settings.readyTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    ...{ context, namedNamespace, destinations, adopt: settings.adopt === true },
    withContext: (more) => planApp(kind, args, { ...context, ...more }, environmentWaivers),
  };
}

/**
 * Only an edit of the namespace that the program names moves an application. One that names none stays where it is,
 * whoever's kubeconfig runs the update.
 */
function chooseNamespace(
  own: string | undefined,
  { inheritedNamespace, providerNamespace = "", namespace: usual, earlier }: AppContext,
  problems: Problem[],
): { namespace: string; namedNamespace: string } {
  const given = own ?? inheritedNamespace;
  const namedNamespace = given ?? providerNamespace;
  const stays = given === undefined && earlier && (earlier.namedNamespace ?? namedNamespace) === namedNamespace;
  if (stays && earlier.namespace !== usual && !isUnknown(usual)) {
    const cause = `it stays in ${earlier.namespace}, while a new stack would put it into ${usual}`;
    const fix = `Set it to "${earlier.namespace}" to say so, or to "${usual}" to move it.`;
    problems.push(problem("kept-namespace", { path: "namespace", cause, fix }));
  }
  return { namespace: given ?? (stays ? earlier.namespace : usual), namedNamespace };
}

function* checkName(name: string, shape: z.ZodType<string>, kind: string): Problems {
  const [issue] = shape.safeParse(name).error?.issues ?? [];
  const cause = `no ${kind} can be called ${quote(name)}`;
  if (issue) yield problem("invalid-value", { path: "name", cause, fix: `Set name to ${issue.message}.` });
}
