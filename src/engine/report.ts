// Shows problems on the component, without a stack trace and without secrets.
import * as pulumi from "@pulumi/pulumi";
import { CHECKS } from "../core/checks";
import { isError, judge, type JudgeContext, type JudgedProblem } from "../core/judge";
import { formatProblem, formatProblems, type Problem, problem, type Problems } from "../core/problems";
import { Secrets } from "../core/redact";
import { asClusterError, type ClusterError } from "../kube/errors";
import { keepInOwnRun } from "../pulumi/rejections";
import { perRun, underMocks } from "../pulumi/run";

/** The components of a run share them, as Knative copies values from one object into another. */
const secretsOfRun = perRun(() => new Secrets());

/** What this run has said to be unchecked. */
const saidUnchecked = perRun(() => new Set<string>());

/** Says once in a run what is left out for want of a right. It is no warning, as a narrow role is what a pull request should have. */
export function noteUnchecked(unchecked: string, { answer }: ClusterError): void {
  if (saidUnchecked().has(unchecked)) return;
  saidUnchecked().add(unchecked);
  const [, verb = "read", resource = "that"] = /cannot (\w+) resource "(.*?)"/.exec(answer?.message ?? "") ?? [];
  void pulumi.log.info(`Not checked, as the provider's user may not ${verb} ${resource}: ${unchecked}.`);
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
    const verdicts = judge(found, { waivers: this.context.waivers, circumstances });
    const shown = masked ? verdicts.map((verdict) => this.concealed(verdict, masked)) : verdicts;
    for (const warning of shown.filter((problem) => !isError(problem))) this.warn(formatProblem(warning));
    if (shown.some(isError)) throw this.error(formatProblems(shown.filter(isError), this.className));
  }

  /** For `catch`, after a read that follows preflight. If that has failed, a preview warns and `up` fails. */
  readonly unreadable = (error: unknown): void => {
    this.problems([unreadable(asClusterError(error).message, "What depends on this read is left out.")]);
  };

  warn(message: string): void {
    void pulumi.log.warn(this.redacted(message), this.component);
  }

  /** Replaces the component's status line. */
  progress(message: string): void {
    void pulumi.log.info(this.redacted(message), this.component, undefined, true);
  }

  /** An error that also ends the component's other waits. They throw the same object, which Pulumi shows once. */
  fail(message: string): Error {
    return (this.failure = this.error(message));
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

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

  private concealed(problem: JudgedProblem, masked: Problem[]): JudgedProblem {
    const twin = masked.find(
      ({ id, path, subject }) => id === problem.id && path === problem.path && subject === problem.subject,
    );
    if (twin) return { ...twin, level: problem.level };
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
