// Step 2: from the settings to the objects, and to each problem that shows without a cluster. It is pure.
import { CHECKS } from "../../core/checks";
import { DEFAULT_TIMEOUT_SECONDS } from "../../core/component";
import { at, sameData } from "../../core/data";
import { mapBoth, secretPathsIn, type WithMasked } from "../../core/masked";
import { overlay } from "../../core/merge";
import { ANNOTATIONS } from "../../core/ownership";
import { invalid, isFaulty, problem, type Problem, type Problems } from "../../core/problems";
import { objectName } from "../../core/shapes";
import { quote } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { checkContentsSize, filesOf } from "../pod/contents";
import { variablesOf } from "../pod/secret-variables";
import type { AppFacts, AppObject, ParsedApp, RenderedApp } from "../shared/app";
import type { AppToValidate, Kind } from "../shared/kind";
import { KnativeConfig, partOf } from "../shared/knative-config";
import { Origins } from "../shared/origins";
import { checkUserAnnotations, withoutUserAnnotations } from "../shared/user-annotations";
import { underStackVersion } from "./newer-knative";
import { checkOverriddenArgs } from "./overridden-args";

export function render(kind: Kind, { settings, waivers, ...parsed }: ParsedApp, facts: AppFacts): RenderedApp {
  const { name = facts.resourceName, readyTimeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = settings;
  const { namespace, namedNamespace, warnings } = chooseNamespace(settings.namespace, facts);

  const origins = new Origins();
  const draft = kind.render(settings, facts, origins);
  origins.copied("metadata.labels", "labels", settings.labels);
  origins.copied("metadata.annotations", "annotations", settings.annotations);
  const main: AppObject = {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: {
      name,
      namespace,
      labels: overlay(draft.labels, settings.labels),
      annotations: overlay(draft.annotations, withoutUserAnnotations(kind, settings.annotations)),
    },
    spec: draft.spec,
    child: { role: "object", subject: kind.kind.toLowerCase() },
    path: "name",
  };
  const contents = draft.contents ?? {};
  const validation = validateUnderStack(kind, { settings, main, facts });

  const problems = [...parsed.problems, ...warnings];
  const add = (found: Problem[] = []): void => void problems.push(...withoutFollowOns(found, problems));
  add(draft.problems);
  add(origins.inArgs(validation.problems));
  add(origins.inArgs(kind.check?.(settings, main, facts, [...problems])));
  add([...checkContentsSize(contents), ...checkUserAnnotations(kind, settings.annotations)]);
  if (!problems.some(({ id }) => id === "replaced-container"))
    add(checkOverriddenArgs(kind, { settings, main, facts }, origins));
  problems.push(...checkName(kind, name));

  return underStackVersion(kind, {
    settings,
    facts,
    main,
    companions: kind.companions?.render(settings, main, facts) ?? [],
    contents,
    secretVariables: [],
    withoutSecrets: { settings, spec: main.spec },
    namedNamespace,
    lacksConfig: validation.lacksConfig,
    fieldsRefusedByOldConfig: validation.fieldsRefusedByOldConfig,
    origins,
    problems,
    waivers,
    circumstances: [],
    timeoutSeconds: readyTimeoutSeconds + (draft.rolloutSeconds ?? 0),
  });
}

/**
 * Renders the real and the masked args. A file or a variable whose text differs between the two is a secret. In a preview,
 * a text that is not known yet is taken for a secret too, if `hasUnknownSecret` says that some secret is not known yet.
 */
export function renderWithSecrets(
  kind: Kind,
  inputs: WithMasked<{ parsed: ParsedApp; facts: AppFacts }>,
  hasUnknownSecret: boolean,
): WithMasked<RenderedApp> {
  const { podAt } = kind;
  if (!podAt || (inputs.real === inputs.masked && !hasUnknownSecret))
    return withSecretPaths(
      kind,
      mapBoth(inputs, ({ parsed, facts }) => render(kind, parsed, facts)),
    );

  const secretsAmong = ({ real, masked }: WithMasked<Map<string, string>>): string[] =>
    [...real]
      .filter(([id, text]) => masked.get(id) !== text || (hasUnknownSecret && isUnknown(text)))
      .map(([id]) => id);
  const secretFiles = secretsAmong(mapBoth(inputs, ({ parsed }) => filesOf(parsed.settings)));
  const apps = mapBoth(inputs, ({ parsed, facts }) => render(kind, parsed, { ...facts, secretFiles }));
  const secretVariables = secretsAmong(mapBoth(apps, ({ main }) => variablesOf(main.spec, podAt)));
  const { withoutSecrets } = apps.masked;
  return withSecretPaths(
    kind,
    mapBoth(apps, (app) => ({ ...app, secretVariables, withoutSecrets })),
  );
}

/**
 * Notes on the main object where its spec has secrets, so that the command does not print them. The paths follow from the
 * args alone, and so stay the same from one update to the next. A variable's secret value leaves the spec for a Secret.
 */
function withSecretPaths({ plannedPaths = {} }: Kind, apps: WithMasked<RenderedApp>): WithMasked<RenderedApp> {
  const specs = mapBoth(apps, ({ main }) => main.spec);
  const isSecretArg = (arg: string): boolean =>
    secretPathsIn(
      mapBoth(apps, ({ settings }) => at(settings, ...arg.split("."))),
      arg,
    ).length > 0;
  const paths = [
    ...secretPathsIn(specs, "spec").filter((path) => !/\.env\[\d+\]\.value$/.test(path)),
    ...Object.entries(plannedPaths).flatMap(([arg, path]) => (isSecretArg(arg) ? path : [])),
  ];
  if (paths.length === 0) return apps;
  return mapBoth(apps, ({ main, ...app }) => {
    const annotations = { ...main.metadata.annotations, [ANNOTATIONS.secret]: JSON.stringify(paths.sort()) };
    return { ...app, main: { ...main, metadata: { ...main.metadata, annotations } } };
  });
}

/** A wrong value is left out of the settings. That its arg then seems to be missing is no further problem. */
export function withoutFollowOns(found: Problem[], known: Problem[]): Problem[] {
  const leftOut = known.filter(({ id }) => ["invalid-value", "unknown-arg", "unknown-field"].includes(id));
  return found.filter(({ path }) => !isFaulty(path, leftOut));
}

/** What Knative would refuse or fail at under this config. A raw spec that is not known yet may override anything. */
export function validate(kind: Kind, app: AppToValidate, config: KnativeConfig): Problem[] {
  if (isUnknown(app.main.spec)) return [];
  const refused = kind.validate?.(app.main, config) ?? [];
  return [...refused, ...withoutFollowOns([...(kind.checkUnderConfig?.(app, config) ?? [])], refused)];
}

function validateUnderStack(
  kind: Kind,
  app: AppToValidate,
): Pick<RenderedApp, "problems" | "lacksConfig" | "fieldsRefusedByOldConfig"> {
  const part = partOf(kind);
  const { config: planned, live: current } = app.facts.parts?.[part] ?? {};
  const config = new KnativeConfig(part, planned, planned === undefined);
  const problems = validate(kind, app, config);

  // In a preview the provider sends the spec as a dry run, and the webhook judges that by the config from before this update.
  const changesConfig = current !== undefined && !sameData(current, planned);
  const fieldsRefusedByOldConfig = (changesConfig ? validate(kind, app, new KnativeConfig(part, current)) : [])
    .filter(({ id, path }) => CHECKS[id].level === "error" && !problems.some((other) => other.path === path))
    .flatMap(({ path }) => /^spec\.(\w+)/.exec(path)?.[1] ?? []);
  return { problems, lacksConfig: config.wasAsked && !config.isKnown, fieldsRefusedByOldConfig };
}

/**
 * An application moves only when the program names another namespace. One that names none stays where it is, even if the
 * kubeconfig of whoever runs the update has another default.
 */
function chooseNamespace(
  fromArgs: string | undefined,
  { inheritedNamespace, providerNamespace = "", defaultNamespace, previous }: AppFacts,
): { namespace: string; namedNamespace: string; warnings: Problem[] } {
  const given = fromArgs ?? inheritedNamespace;
  const namedNamespace = given ?? providerNamespace;
  const stays = given === undefined && previous && (previous.namedNamespace ?? namedNamespace) === namedNamespace;
  if (!stays) return { namespace: given ?? defaultNamespace, namedNamespace, warnings: [] };

  const cause = `it stays in ${previous.namespace}, while a new stack would put it into ${defaultNamespace}`;
  const fix = `Set it to "${previous.namespace}" to say so, or to "${defaultNamespace}" to move it.`;
  const differs = previous.namespace !== defaultNamespace && !isUnknown(defaultNamespace);
  const warnings = differs ? [problem("kept-namespace", { path: "namespace", cause, fix })] : [];
  return { namespace: previous.namespace, namedNamespace, warnings };
}

function* checkName({ kind, names = objectName }: Kind, name: string): Problems {
  const [issue] = names.safeParse(name).error?.issues ?? [];
  if (issue) yield invalid("name", `no ${kind} can be called ${quote(name)}`, `Set name to ${issue.message}.`);
}
