// Turns args into specs and problems, by the catalog alone. It does no I/O and does not load Pulumi.
import { operatorBundle, specFields } from "../../catalog/bundles";
import { type Part, PARTS } from "../../catalog/types";
import type { Circumstance } from "../../core/checks";
import { type ComponentPlan, DEFAULT_TIMEOUT_SECONDS } from "../../core/component";
import { isData, jsonObject, pick } from "../../core/data";
import { judge, type JudgedProblem, readWaivers } from "../../core/judge";
import { problem, type Problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { DATA_PLANES_SOURCE } from "../addons/registry";
import type { Settings } from "../args/shape";
import { conformScheduling } from "../model/conform";
import type { FileContent } from "../model/manifests";
import { type Target, whereSet, workloadsOf } from "../model/target";
import { checkObservability } from "./check/observability";
import { checkChoices, checkHostPorts, onHostNetwork } from "./check/scheduling";
import { checkNamespaces, type NamespacePlan, planNamespace } from "./namespaces";
import { type OperatorPlan, planOperator } from "./operator";
import { type PartPlan, planPart } from "./part";
import { readSettings } from "./settings";
import { pinOperator } from "./versions";

export interface Plan extends ComponentPlan {
  settings: Settings;
  /** Undefined where someone else runs the Operator. */
  operator: OperatorPlan | undefined;
  /** The enabled ones of Serving and Eventing. */
  parts: PartPlan[];
  /** The namespaces of the Operator and of those parts. */
  namespaces: NamespacePlan[];
  problems: JudgedProblem[];
}

/** What planning needs from outside the args. */
export interface PlanOptions {
  readFile?: (path: string) => FileContent;
  bundleIn?: Target["bundleIn"];
  /** The waivers in KNATIVE_STACK_SKIP_CHECKS. */
  skipChecks?: string[];
}

/** The args that turn something on or say where it runs. */
const SWITCH_ARGS = new RegExp(`\\.(ingress|(sources|${DATA_PLANES_SOURCE})(\\.\\w+)?|namespace|enabled)$`);

export function plan(args: unknown, options: PlanOptions = {}): Plan {
  const { readFile = () => ({ error: "cannot be read" }), skipChecks, bundleIn } = options;
  const problems: Problem[] = [];
  const given = readSettings(args, problems);
  const circumstances: Circumstance[] = problems.some(({ path }) => SWITCH_ARGS.test(path)) ? ["misread-switch"] : [];
  const waivers = readWaivers(given.skipChecks, skipChecks, problems);

  const pinned = pinOperator(given, problems);
  const scheduling = conformScheduling(
    given.scheduling ?? {},
    specFields(pinned.version, "serving"),
    "scheduling",
    problems,
  );
  const settings = { ...given, scheduling, skipChecks: waivers };
  const installed = (["operator", ...PARTS] as const).filter((part) => settings[part]?.enabled !== false);
  const parts = installed.flatMap((part) =>
    part === "operator" ? [] : planPart(settings, part, pinned, { readFile, bundleIn }, problems),
  );
  const operator = installed.includes("operator") ? planOperator(settings, pinned, parts, problems) : undefined;
  const namespaces = installed.map((part) => planNamespace(settings, part));
  problems.push(...checkNamespaces(namespaces), ...checkCredentials(settings));
  // An arg that was left out for being wrong is not also missing.
  problems.push(...[...checkObservability(parts)].filter(({ path }) => !problems.some((other) => other.path === path)));
  problems.push(...checkChoices(pick(given, ["scheduling", ...installed]), ""), ...checkHostNetwork(operator, parts));

  if (!operator) circumstances.push("foreign-operator");
  const timeoutSeconds = settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const judged = judge(problems, { waivers, circumstances });
  return { settings, operator, parts, namespaces, timeoutSeconds, waivers, circumstances, problems: judged };
}

function checkHostNetwork(operator: OperatorPlan | undefined, parts: PartPlan[]): Problems {
  const ofOperator = operator && onHostNetwork(operatorBundle(operator.version).workloads, operator.overrides);
  return checkHostPorts([
    ...(ofOperator ?? []).map((workload) => ({ workload, path: pathTo("operator.workloads", workload.name) })),
    ...parts.flatMap((part) =>
      onHostNetwork(workloadsOf(part), part.spec.workloads).map((workload) => ({
        workload,
        path: whereSet(part, "workloads", workload.name),
      })),
    ),
  ]);
}

function* checkCredentials({ registry }: Settings): Problems {
  const text = registry?.dockerConfigJson;
  if (text === undefined || isUnknown(text) || isData(jsonObject(text).auths)) return;
  const cause = "this is not JSON with an auths object";
  const fix = 'Pass the text of a Docker config.json, {"auths": {...}}, and not its path or its base64 form.';
  yield problem("invalid-value", { path: "registry.dockerConfigJson", cause, fix });
}

/** The plan of a part that is known to be enabled. */
export function partOf({ parts }: Plan, part: Part): PartPlan {
  const planned = parts.find((candidate) => candidate.part === part);
  if (!planned) throw new Error(`${part} is not enabled`);
  return planned;
}

/** The Operator's plan, where it is known to be ours to install. */
export function operatorOf(planned: Plan): OperatorPlan {
  return planned.operator as OperatorPlan;
}
