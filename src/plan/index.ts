// Args and the catalog in; specs and problems out. No I/O and no Pulumi.
import type { Settings } from "../args/shape";
import { isUnknown } from "../args/unknown";
import { specFields } from "../catalog/bundles";
import { type Part, PARTS } from "../catalog/types";
import { conformScheduling } from "./check/fields";
import { type CheckId, CHECKS } from "./checks";
import { type ComponentPlan, planComponent } from "./component";
import { isData } from "./data";
import type { FileContent } from "./manifests";
import type { NamespacePlan } from "./namespace";
import { type OperatorPlan, planOperator } from "./operator";
import { asWarning, problem, type Problem, withoutWaived } from "./problems";
import { readSettings } from "./settings";
import { pinOperator } from "./versions";

const DEFAULT_TIMEOUT_SECONDS = 600;

export interface PlannedPart {
  part: Part | "operator";
  namespace: NamespacePlan;
}

export interface Plan {
  settings: Settings;
  /** Undefined where someone else runs the Operator. */
  operator: OperatorPlan | undefined;
  /** The enabled ones of Serving and Eventing. */
  components: ComponentPlan[];
  /** Each part that is installed, the Operator included, with its namespace. */
  parts: PlannedPart[];
  skipChecks: string[];
  timeoutSeconds: number;
  /** Refusals and warnings that are not waived. */
  problems: Problem[];
}

/** What planning needs from outside the args. */
export interface Surroundings {
  readFile?: (path: string) => FileContent;
  skipChecks?: string[];
}

/** A mistake in one of these args makes the default take its place, which these checks would then blame. */
const SWITCH_ARGS = /\.(ingress|sources(\.\w+)?|namespace|enabled)$/;
const FOLLOW_ON: CheckId[] = ["not-enabled", "ingress-class", "tls-unsupported", "shared-namespace"];

export function plan(
  args: unknown,
  { readFile = () => ({ error: "cannot be read" }), skipChecks: more = [] }: Surroundings = {},
): Plan {
  const read = readSettings(args);
  const found: Problem[] = [];
  const pinned = pinOperator(read.settings);
  const skipChecks = [...(read.settings.skipChecks ?? []), ...more];
  const scheduling = conformScheduling(
    read.settings.scheduling ?? {},
    specFields(pinned.version, "serving"),
    "scheduling",
    found,
  );
  const settings = { ...read.settings, scheduling, skipChecks };

  const planned = PARTS.filter((part) => settings[part]?.enabled !== false).map((part) =>
    planComponent(settings, part, pinned, readFile),
  );
  const components = planned.map((component) => component.plan);
  const { version, implicit } = pinned;
  const operator =
    settings.operator?.enabled !== false && version
      ? planOperator(settings, { version, implicit }, components)
      : undefined;
  const parts: PlannedPart[] = [
    ...(operator ? [{ part: "operator" as const, namespace: operator.plan.namespace }] : []),
    ...components,
  ];
  found.push(
    ...pinned.problems,
    ...(operator?.problems ?? []),
    ...planned.flatMap((component) => component.problems),
    ...checkNamespaces(parts),
    ...checkCredentials(settings),
  );

  const misread = read.problems.some(({ path }) => SWITCH_ARGS.test(path));
  const problems = found
    .filter(({ id }) => !(misread && FOLLOW_ON.includes(id)))
    .map((each) => (!operator && CHECKS[each.id].catalog ? asWarning(each) : each));
  return {
    settings,
    operator: operator?.plan,
    components,
    parts,
    skipChecks,
    timeoutSeconds: settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    problems: withoutWaived([...read.problems, ...problems], skipChecks),
  };
}

function checkNamespaces(parts: PlannedPart[]): Problem[] {
  return parts.flatMap(({ part, namespace: { name } }, index) => {
    const first = parts.slice(0, index).find((other) => other.namespace.name === name);
    if (!first) return [];
    const cause = `${first.part}.namespace is "${name}" too, and the two would overwrite each other's ConfigMaps`;
    return [problem("shared-namespace", `${part}.namespace`, cause, "Give each part a namespace of its own.", name)];
  });
}

function checkCredentials({ registry }: Settings): Problem[] {
  const text = registry?.dockerConfigJson;
  if (text === undefined || isUnknown(text) || holdsAuths(text)) return [];
  const fix = 'Pass the text of a Docker config.json, {"auths": {...}}, and not its path or its base64 form.';
  return [problem("invalid-value", "registry.dockerConfigJson", "this is not JSON with an auths object", fix)];
}

function holdsAuths(text: string): boolean {
  try {
    return isData((JSON.parse(text) as { auths?: unknown }).auths);
  } catch {
    return false;
  }
}

/** The plan of a part that is known to be enabled. */
export function componentOf({ components }: Plan, part: Part): ComponentPlan {
  const component = components.find((candidate) => candidate.part === part);
  if (!component) throw new Error(`${part} is not enabled`);
  return component;
}
