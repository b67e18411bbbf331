// Shows problems on the component, without a stack trace and without secrets.
import * as pulumi from "@pulumi/pulumi";
import { CHECKS } from "../core/checks";
import { isError, judge, type JudgeContext, type JudgedProblem } from "../core/judge";
import type { WithMasked } from "../core/masked";
import { formatProblem, formatProblems, problem, type Problem, type Problems } from "../core/problems";
import { Secrets } from "../core/redact";
import { UNKNOWN } from "../core/unknown";
import { asClusterError, type ClusterError } from "../kube/errors";
import { keepInOwnRun } from "../pulumi/rejections";
import { perRun, underMocks } from "../pulumi/run";

/**
 * The secret texts to hide. All components of a run share them, as Knative copies values from one object into another.
 */
const secretsOfRun = perRun(() => new Secrets());

/** The checks that this run has already reported as left out. */
const saidUnchecked = perRun(() => new Set<string>());

/**
 * Says once in a run which check is left out because a read is forbidden. It is no warning, as a pull request's preview
 * should have few rights.
 */
export function noteUnchecked(unchecked: string, { answer }: ClusterError): void {
  const [, verb = "read", resource = "that"] = /cannot (\w+) resource "(.*?)"/.exec(answer?.message ?? "") ?? [];
  noteMissingRight(unchecked, `${verb} ${resource}`);
}

/** The same, where the caller words the right itself, such as `list triggers`. */
export function noteMissingRight(unchecked: string, right: string): void {
  if (saidUnchecked().has(unchecked)) return;
  saidUnchecked().add(unchecked);
  void pulumi.log.info(`Not checked, as the provider's user may not ${right}: ${unchecked}.`);
}

export class Reporter {
  private secretPaths: string[] = [];
  private readonly secrets = secretsOfRun();
  private failure: Error | undefined;

  constructor(
    private readonly component: pulumi.Resource,
    private readonly name: string,
    private readonly context: JudgeContext,
    private readonly className: string,
  ) {}

  keepSecret({ secretPaths, secretTexts }: { secretPaths: string[]; secretTexts: string[] }): void {
    this.secretPaths = secretPaths;
    for (const text of secretTexts) this.secrets.add(text);
  }

  /**
   * Logs the warnings, and throws one error with all the refusals. `masked` holds what the same checks find with the
   * secrets unknown. A problem that is not among those may quote a secret, so its wording is not shown.
   */
  problems(found: Problems, masked?: Problem[]): void {
    const circumstances = [...this.context.circumstances, ...(pulumi.runtime.isDryRun() ? ["preview" as const] : [])];
    const judged = judge(found, { waivers: this.context.waivers, circumstances });
    const shown = masked ? judged.map((each) => this.concealed(each, masked)) : judged;
    for (const warning of shown.filter((problem) => !isError(problem))) this.warn(formatProblem(warning));
    if (shown.some(isError)) throw this.error(formatProblems(shown.filter(isError), this.className));
  }

  /** The same for what one check has found in the real and in the masked args. */
  problemsWithMasked({ real, masked }: WithMasked<Problem[]>): void {
    this.problems(real, masked === real ? undefined : masked);
  }

  /** Pass it to `catch` on a read of the cluster after preflight. A failed read warns in a preview, and fails `up`. */
  readonly unreadable = (error: unknown): void => {
    this.problems([unreadable(asClusterError(error).message, "What depends on this read is left out.")]);
  };

  warn(message: string): void {
    void pulumi.log.warn(this.redacted(message), this.component);
  }

  note(message: string): void {
    void pulumi.log.info(this.redacted(message), this.component);
  }

  /** Replaces the component's status line. */
  progress(message: string): void {
    void pulumi.log.info(this.redacted(message), this.component, undefined, true);
  }

  /** An error that also ends the component's other waits. Those throw this very error, so Pulumi shows it once. */
  fail(message: string): Error {
    return (this.failure = this.error(message));
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

  /** An error that Pulumi shows on the component, without a stack trace. */
  error(message: string): Error {
    const text = this.redacted(message);
    // Test runners print all that an error refers to, which for a ResourceError is the whole component.
    if (underMocks()) return new Error(text);
    // The SDK prefixes the message of an error that passes through an Output. And once the program's main
    // has returned, it prints the stack in place of the message, without saying which resource it is about.
    const error = Object.defineProperties(new pulumi.ResourceError(text, this.component, true), {
      message: { get: () => text, set: () => undefined },
      stack: { value: `${text}\n(in the ${this.className} "${this.name}")` },
    });
    keepInOwnRun(error, this.component);
    return error;
  }

  /** The problem as it was worded without the secrets, or else with its wording withheld. */
  private concealed(problem: JudgedProblem, masked: Problem[]): JudgedProblem {
    const withoutSecrets = masked.find(
      ({ id, path, subject }) => id === problem.id && path === problem.path && subject === problem.subject,
    );
    if (withoutSecrets) {
      // A message may name its object, whose namespace may be the secret.
      const shown = (text: string): string => text.replaceAll(UNKNOWN, "[secret]");
      const { cause, fix } = withoutSecrets;
      return { ...withoutSecrets, cause: shown(cause), fix: shown(fix), level: problem.level };
    }
    const path = this.secretPaths.find((secret) => problem.path.startsWith(secret)) ?? problem.path;
    const cause = "a secret value fails this check, so the details are not shown";
    return { ...problem, path, cause, fix: `The check is for: ${CHECKS[problem.id].about}` };
  }

  /** Every message of a component passes through here. */
  redacted(message: string): string {
    return this.secrets.redact(message);
  }
}

export function unreadable(cause: string, consequence: string): Problem {
  const fix = `${consequence} Check the provider's kubeconfig and its rights.`;
  return problem("cluster-unreadable", { path: "provider", cause, fix });
}
