// From the args of any kind to its objects and its problems. It is pure, and works on unknown values too.
import type { z } from "zod";
import { DEFAULT_TIMEOUT_SECONDS } from "../core/component";
import { pick } from "../core/data";
import { readWaivers } from "../core/judge";
import { valuesAt } from "../core/marks";
import { overlay } from "../core/merge";
import { isFaulty, type Problem, problem, type Problems } from "../core/problems";
import { readArgs } from "../core/read-args";
import { objectName } from "../core/shapes";
import { quote } from "../core/text";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { checkDestination, destinationsIn } from "./destination";
import type { AppContext, AppPlan, Kind } from "./kind";
import { Origins } from "./origins";

export function planApp(kind: Kind, args: unknown, context: AppContext, environmentWaivers?: string[]): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(kind.shape, args, problems);
  const { name = context.name } = settings;
  const { namespace, namedNamespace } = chooseNamespace(settings.namespace, context, problems);
  const destinations = destinationsIn(kind.shape).flatMap((place) => valuesAt(settings, place));
  problems.push(...destinations.flatMap(([path, value]) => checkDestination(value, path, problems)));

  const origins = new Origins();
  const { spec, labels, annotations, contents, ...ofRendering } = kind.render(settings, context, origins);
  origins.copied("metadata.labels", "labels", settings.labels);
  origins.copied("metadata.annotations", "annotations", settings.annotations);
  const rendered = {
    ...pick(kind, ["apiVersion", "kind"]),
    suffix: kind.kind.toLowerCase(),
    path: "name",
    metadata: {
      name,
      namespace,
      labels: overlay(labels, settings.labels),
      annotations: overlay(annotations, settings.annotations),
    },
    spec,
    contents,
  };
  // A wrong value was left out, and what then seems to be missing is no further problem.
  const add = (found: Problem[] = []): void => {
    const refusals = problems.filter(({ id }) => id === "invalid-value" || id === "unknown-arg");
    problems.push(...found.filter(({ path }) => !isFaulty(path, refusals)));
  };
  add(ofRendering.problems);
  add(origins.inArgs(kind.judge?.(rendered, context)));
  const completed = kind.complete?.(rendered, context, settings) ?? rendered;
  add(origins.inArgs(kind.check?.(settings, completed, context, [...problems])));
  problems.push(...checkName(name, kind.names ?? objectName, kind.kind));
  const waivers = readWaivers(settings.skipChecks, environmentWaivers, problems);

  const unknown = (kind.unknownInPreview?.(rendered, context) ?? []).map((field) => [field, UNKNOWN]);
  const own = { ...completed, spec: { ...completed.spec, ...Object.fromEntries(unknown) } };
  return {
    objects: [own, ...(kind.companions?.render(settings, own) ?? [])],
    problems,
    waivers,
    circumstances: [],
    timeoutSeconds: (settings.readyTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) + (kind.rolloutSeconds?.(own) ?? 0),
    ...{ context, namedNamespace, destinations, adopt: settings.adopt === true },
    texts: () => kind.texts?.(settings, spec) ?? new Map(),
    withContext: (more) => planApp(kind, args, { ...context, ...more }, environmentWaivers),
  };
}

/**
 * The texts that differ in the plan whose secrets are unknown. In a preview, one that is not known yet counts wherever some
 * secret is not known yet either.
 */
export function secretsAmong(plan: AppPlan, masked: AppPlan, hasUnknownSecret: boolean): string[] {
  const open = masked.texts();
  return [...plan.texts()]
    .filter(([id, text]) => open.get(id) !== text || (hasUnknownSecret && isUnknown(text)))
    .map(([id]) => id);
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
