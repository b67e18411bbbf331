// Finds the application that the NAME of `status NAME` stands for.
import type { ListedApp } from "../../apps/shared/listing";
import { groupOf } from "../../core/objects";
import { UserError } from "../../core/problems";
import { didYouMean, listed, quote } from "../../core/text";
import { ClusterError } from "../../kube/errors";

export interface AppName {
  /** As it was typed. */
  text: string;
  /** In lower case. As for kubectl, a kind may be in the plural, and may have its group after a dot. */
  kind?: string;
  name: string;
}

export function parseName(text: string): AppName {
  const [, kind, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  if (name) return { text, kind: kind?.toLowerCase().replace(/^(ksvc|kservice)$/, "service"), name };
  throw new UserError({
    cause: `${quote(text)} is no application's name`,
    fix: "Write it like shop or broker/events.",
  });
}

/** Undefined where there is no such application. `forbidden` has the resources that may not be listed. */
export function findNamed(wanted: AppName, applications: ListedApp[], forbidden: string[]): ListedApp | undefined {
  const matches = applications.filter(
    (each) => each.metadata.name === wanted.name && isOfKind(wanted, `${each.kind.toLowerCase()}s.${groupOf(each)}`),
  );
  if (matches.length > 1) {
    const cause = `${matches.length} applications are called ${quote(wanted.name)}`;
    throw new UserError({ cause, fix: `Add the kind. The choices are ${listed(withKinds(matches).sort())}.` });
  }
  const unread = wanted.kind && forbidden.find((resource) => isOfKind(wanted, resource));
  if (matches.length === 0 && unread) throw new ClusterError(`you may not list ${unread}`);
  return matches[0];
}

/** What to try where no application has the name. */
export function adviceFor(wanted: AppName, applications: ListedApp[]): string {
  if (applications.length === 0) return "That namespace has none. Name another with -n.";
  const choices = wanted.kind ? withKinds(applications) : applications.map(({ metadata }) => metadata.name);
  return didYouMean(wanted.text, [...new Set(choices)]).fix;
}

/** `resource` is such as `brokers.eventing.knative.dev`. */
function isOfKind({ kind }: AppName, resource: string): boolean {
  if (kind === undefined) return true;
  return [kind, kind.replace(/(?=\.|$)/, "s")].some((spelling) => `${resource}.`.startsWith(`${spelling}.`));
}

/** Such as `broker/events`. A kind that two groups have gets its group. */
function withKinds(applications: ListedApp[]): string[] {
  const groupOfKind = new Map(applications.map((each) => [each.kind, groupOf(each)]));
  const shared = new Set(
    applications.flatMap((each) => (groupOfKind.get(each.kind) === groupOf(each) ? [] : each.kind)),
  );
  return applications.map(
    (each) => `${each.kind.toLowerCase()}${shared.has(each.kind) ? `.${groupOf(each)}` : ""}/${each.metadata.name}`,
  );
}
