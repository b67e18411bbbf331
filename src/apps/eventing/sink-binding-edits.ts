// Plans what a SinkBinding does to workloads that run: to those that stop being its subjects, and to Services.
//
// Eventing takes `K_SINK` out of a workload only when it deletes a binding, and not when the binding gets another `subject`.
// So a temporary binding takes over the workloads that leave, and Eventing unbinds them when that binding is removed.
import { pick, sameData, tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import { problem, type Problem, type Problems } from "../../core/problems";
import { listed } from "../../core/text";
import { hasUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import { isSubject, ownSinkOf, variableOf } from "../pod/binding";
import { pinnedRevisions } from "../serving/sink-dependencies";
import type { SubjectService } from "../shared/app";
import type { AppSettings } from "../shared/args";
import { ignored } from "../shared/field-checks";
import type { AppOnCluster, KindPlan } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import type { SinkBindingSpec, Subject } from "../shared/specs";
import { withNamespaces } from "../shared/stored";
import { type BindingStatus, canChange, isOfServices, readSubjects, typeOf } from "./sink-binding-subjects";

type Binding = AppOnCluster<AppSettings, SinkBindingSpec>;

export interface SeenSubjects {
  /** The workloads that the running binding has bound. They are read only where `subject` changes. */
  former: LiveApp[];
  /** The Services among the subjects, unless the program gives one as a component. */
  services: LiveApp[];
}

export async function observeSubjects(
  { main: { metadata, spec, live }, facts }: Binding,
  client: ClusterClient,
): Promise<{ seen: SeenSubjects }> {
  const { subject = {} } = spec;
  const { subject: formerSubject = {} } = live?.spec ?? {};
  const isKnown = !hasUnknown(subject) && spec.subject !== undefined;
  const changes = live && isKnown && !sameData({ ...subject, namespace: "" }, { ...formerSubject, namespace: "" });
  const [former, found] = await Promise.all([
    changes && canChange(formerSubject) ? readSubjects(client, formerSubject, metadata.namespace) : [],
    isKnown && isOfServices(subject) && !facts.subjectService
      ? readSubjects(client, subject, metadata.namespace).catch(
          client.unlessForbidden("the Services that a SinkBinding binds"),
        )
      : [],
  ]);
  return { seen: { former, services: found === FORBIDDEN ? [] : found } };
}

export function planBinding(binding: Binding, seen: SeenSubjects | undefined): KindPlan<SinkBindingSpec> {
  const { subjectService } = binding.facts;
  const services = subjectService ? [subjectService] : (seen?.services ?? []).map(asSubjectService);
  const { transition, problems = [] } = planUnbinding(binding, seen?.former ?? []);
  return { transition, problems: [...problems, ...services.flatMap((each) => [...checkService(binding, each)])] };
}

function asSubjectService({ metadata, spec }: LiveApp): SubjectService {
  return { name: metadata.name, hasSink: ownSinkOf(spec?.template) !== undefined, pinned: pinnedRevisions(spec) };
}

function* checkService(
  { main: { metadata, spec, live } }: Binding,
  { name, hasSink, pinned }: SubjectService,
): Problems {
  if (hasSink) {
    const cause = `the Service ${name} has the arg sink, whose K_SINK this binding would overwrite`;
    const fix =
      "Keep one of the two. To change to the binding, give the KnativeService as the subject, or remove its sink in an earlier update.";
    yield problem("two-sinks", { path: "subject", cause, fix, subject: name });
  }
  const effectOf = (each: SinkBindingSpec = {}): unknown =>
    withNamespaces(pick(each, ["sink", "ceOverrides"]), String(metadata.namespace));
  if (pinned.length === 0 || hasUnknown(spec) || sameData(effectOf(spec), effectOf(live?.spec))) return;
  const cause = `this reaches only a new revision of the Service ${name}, whose traffic stays with ${listed(pinned)}`;
  yield ignored(
    "sink",
    cause,
    "Promote the canary, or change traffic. Where the Service has neither, its next update moves the requests. Until then, keep the old sink.",
  );
}

function planUnbinding({ main: { spec, live } }: Binding, former: LiveApp[]): KindPlan<SinkBindingSpec> {
  const { subject: formerSubject = {}, ceOverrides } = live?.spec ?? {};
  const { sinkUri, sinkCACerts } = (live?.status ?? {}) as BindingStatus;
  const type = typeOf(formerSubject);
  const staying = former.filter(({ metadata }) => isSubject(spec.subject ?? {}, type, metadata));
  const leaving = former.filter((each) => !staying.includes(each) && variableOf(each.spec?.template, "K_SINK"));
  const [first, second] = leaving;
  if (!first || !sinkUri) return {};

  const { name, uid } = first.metadata;
  const subject = second ? selecting(formerSubject, leaving, staying) : { ...type, name };
  if (staying.some(({ metadata }) => isSubject(subject, type, metadata))) return { problems: [inseparable(leaving)] };
  // With the address that the workloads have, the temporary binding changes nothing until it is removed.
  const temporarySpec = tidy({ subject, sink: { uri: sinkUri, CACerts: sinkCACerts }, ceOverrides });
  // A workload that the update deletes, as after a rename, need not be unbound first.
  return { transition: { temporary: { spec: temporarySpec, owner: second ? undefined : { ...type, name, uid } } } };
}

/** Narrows a selector as far as it can be while it still has all of `leaving`. */
function selecting(subject: Subject, leaving: LiveApp[], staying: LiveApp[]): Subject {
  const labelsOf = ({ metadata }: LiveApp): Labels => metadata.labels ?? {};
  const valuesOf = (workloads: LiveApp[], key: string): string[] => [
    ...new Set(workloads.flatMap((each) => labelsOf(each)[key] ?? [])),
  ];
  const keys = new Set([...leaving, ...staying].flatMap((each) => Object.keys(labelsOf(each))));
  const added = [...keys].flatMap((key) => {
    const own = valuesOf(leaving, key);
    if (leaving.every((each) => key in labelsOf(each))) return { key, operator: "In", values: own };
    const values = valuesOf(staying, key).filter((value) => !own.includes(value));
    return values.length > 0 ? { key, operator: "NotIn", values } : [];
  });
  const { matchLabels, matchExpressions = [] } = subject.selector ?? {};
  return { ...typeOf(subject), selector: { matchLabels, matchExpressions: [...matchExpressions, ...added] } };
}

function inseparable(leaving: LiveApp[]): Problem {
  const cause = `${listed(leaving.map(({ metadata }) => metadata.name))} must lose K_SINK, and no selector has them without the workloads that keep it`;
  const fix = "First give the workloads that stay a label of their own, in an earlier update.";
  return problem("unsafe-move", { path: "subject", cause, fix });
}
