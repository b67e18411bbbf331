// From the args of any kind to its objects and its problems. It is pure, and works on unknown values too.
import type { z } from "zod";
import { CHECKS } from "../../core/checks";
import { DEFAULT_TIMEOUT_SECONDS } from "../../core/component";
import { type Data, pick, sameData } from "../../core/data";
import { readWaivers } from "../../core/judge";
import { overlay } from "../../core/merge";
import { isFaulty, type Problem, problem, type Problems } from "../../core/problems";
import { readArgs } from "../../core/read-args";
import { objectName } from "../../core/shapes";
import { quote } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { AppContext, AppPlan, Kind, PlannedObject } from "../shared/kind";
import { Origins } from "../shared/origins";
import { partServing, KnativeConfig } from "../shared/knative-config";
import { checkImmutable, wasNeverReady, withRefsAsStored } from "../shared/stored";

export function planApp(kind: Kind, args: unknown, given: AppContext, environmentWaivers?: string[]): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(kind.shape, args, problems);
  const context = { ...given, adopts: settings.adopt === true };
  const { name = context.name } = settings;
  const { namespace, namedNamespace } = chooseNamespace(settings.namespace, context, problems);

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
    const refusals = problems.filter(({ id }) => ["invalid-value", "unknown-arg", "unknown-field"].includes(id));
    problems.push(...found.filter(({ path }) => !isFaulty(path, refusals)));
  };
  const verdict = verdictOn(kind, rendered, context);
  add(ofRendering.problems);
  add(origins.inArgs(verdict.problems));
  const completed = withRefsAsStored(kind.complete?.(rendered, context, settings) ?? rendered, context.live);
  add(origins.inArgs(kind.check?.(settings, completed, context, [...problems])));
  // An object that never was ready is replaced instead.
  if (context.live && !wasNeverReady(context.live, context))
    add(origins.inArgs(checkImmutable(kind, completed, context, context.live)));
  problems.push(...checkName(name, kind.names ?? objectName, kind.kind));
  const waivers = readWaivers(settings.skipChecks, environmentWaivers, problems);

  const own = { ...completed, spec: { ...completed.spec, ...verdict.unknownFields } };
  return {
    objects: [own, ...(kind.companions?.render(settings, own, context) ?? [])],
    settings,
    problems,
    waivers,
    circumstances: [],
    timeoutSeconds: (settings.readyTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) + (kind.rolloutSeconds?.(own) ?? 0),
    ...{ context, namedNamespace, adopt: context.adopts, wantsConfig: verdict.wantsConfig },
    argAt: (path) => origins.argAt(path),
    texts: () => kind.texts?.(settings, spec) ?? new Map(),
    withContext: (more) => planApp(kind, args, { ...context, ...more }, environmentWaivers),
  };
}

function verdictOn(
  kind: Kind,
  own: PlannedObject,
  context: AppContext,
): { problems: Problem[]; wantsConfig: boolean; unknownFields: Data } {
  const part = partServing(kind);
  const { config, live } = context.parts?.[part] ?? {};
  const rules = new KnativeConfig(part, config ?? context.clusterConfig, config === undefined);
  // A raw spec that is not known yet may override anything.
  const judge = (under: KnativeConfig): Problem[] => (isUnknown(own.spec) ? [] : (kind.validate?.(own, under) ?? []));
  const problems = judge(rules);
  // The provider tries a known spec on the cluster, whose webhook refuses it until this update has changed the config.
  const refusedNow = (live && !sameData(live, config) ? judge(new KnativeConfig(part, live)) : []).filter(
    ({ id, path }) => CHECKS[id].level === "error" && !problems.some((other) => other.path === path),
  );
  const fields = refusedNow.flatMap(({ path }) => /^spec\.(\w+)/.exec(path)?.[1] ?? []);
  const unknownFields = Object.fromEntries(fields.map((field) => [field, UNKNOWN]));
  return { problems, wantsConfig: rules.wereAsked && !rules.areKnown, unknownFields };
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
