// One Pulumi project and its stack, driven through the real CLI.
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { APP_KINDS } from "../../src/apps/kinds";
import { RESOURCE_CLASS } from "../../src/apps/resource";
import { STACK_CLASS } from "../../src/core/component";
import { type Child, type Options, type Result, start, succeeded } from "./processes";

export const CHECKOUT = join(__dirname, "..", "..");

const CLASSES = [STACK_CLASS, RESOURCE_CLASS, ...APP_KINDS.map(({ className }) => className)];

export class Project {
  constructor(
    readonly folder: string,
    readonly env: NodeJS.ProcessEnv,
  ) {
    mkdirSync(folder, { recursive: true });
  }

  file(name: string, content: string): this {
    writeFileSync(join(this.folder, name), content);
    return this;
  }

  /** The checkout's own project. Its stack config stays here, out of the checkout. */
  asRootProject(): this {
    copyFileSync(join(CHECKOUT, "Pulumi.yaml"), join(this.folder, "Pulumi.yaml"));
    symlinkSync(join(CHECKOUT, "program.js"), join(this.folder, "program.js"));
    return this;
  }

  /** Has this project run on the packages and the Node of another. */
  shareModulesOf(other: Project): this {
    symlinkSync(join(other.folder, "node_modules"), join(this.folder, "node_modules"));
    this.env.PATH = other.env.PATH;
    return this;
  }

  /** JavaScript with `pulumi`, `k8s` and the package's components in scope. */
  program(body: string): this {
    // The package loads a class when it is first asked for, which takes its time.
    const used = CLASSES.filter((name) => body.includes(name));
    const imports = `const pulumi = require("@pulumi/pulumi"), k8s = require("@pulumi/kubernetes"), { ${used.join(", ")} } = require("knative-stack");`;
    return this.file("index.js", `${imports}\n${body}\n`);
  }

  /** A program of one KnativeStack that exports all its outputs. `more` may use `stack`. */
  stack(args: object = {}, opts = "{}", more = ""): this {
    return this.program(`
      const stack = new KnativeStack("knative", ${JSON.stringify(args)}, ${opts});
      for (const key of Object.keys(stack)) if (/Version$|Namespace$|^ingress/.test(key)) exports[key] = stack[key];
      ${more}`);
  }

  start(args: string[], options: Options = {}): Child {
    return start("pulumi", ["--non-interactive", "--color=never", ...args], {
      cwd: this.folder,
      env: this.env,
      ...options,
    });
  }

  async pulumi(...args: string[]): Promise<Result> {
    return succeeded(`pulumi ${args.join(" ")}`, await this.start(args).ended);
  }

  /** The output of a command that must fail. */
  async fails(...args: string[]): Promise<string> {
    const { code, output } = await this.start(args).ended;
    if (code === 0) throw new Error(`pulumi ${args.join(" ")} should have failed:\n${output}`);
    return output;
  }

  async up(...flags: string[]): Promise<string> {
    return (await this.pulumi(...UP, ...flags)).output;
  }

  upFails(...flags: string[]): Promise<string> {
    return this.fails(...UP, ...flags);
  }

  async destroy(): Promise<string> {
    return (await this.pulumi("destroy", "--yes", "--skip-preview")).output;
  }

  async outputs(): Promise<Record<string, any>> {
    return JSON.parse((await this.pulumi("stack", "output", "--json")).stdout);
  }

  /** What a preview would do, as `op name`, and the engine's JSON. */
  async preview(): Promise<{ changes: string[]; json: string }> {
    const { stdout } = await this.pulumi("preview", "--json");
    const steps = (JSON.parse(stdout).steps ?? []).filter(({ op }) => op !== "same");
    return { changes: steps.map(({ op, urn }) => `${op} ${urn.split("::").at(-1)}`), json: stdout };
  }

  /** What a preview would do, but for dropping from the state the patches that the last update has retained. */
  async changesButRetained(): Promise<string[]> {
    return (await this.preview()).changes.filter((change) => !/^delete .*-(renew|release)-/.test(change));
  }

  /** The URN of the resource of this name. */
  async urn(name: string): Promise<string> {
    return JSON.parse(await this.state()).deployment.resources.find(({ urn }) => urn.endsWith(`::${name}`)).urn;
  }

  /** Drops resources from the state and leaves their objects, as when an update is killed before it records them. */
  async forget(...names: string[]): Promise<void> {
    for (const name of names)
      await this.pulumi("state", "delete", "--yes", "--target-dependents", await this.urn(name));
  }

  async state(): Promise<string> {
    return (await this.pulumi("stack", "export")).stdout;
  }
}

export const UP = ["up", "--yes", "--skip-preview"];
