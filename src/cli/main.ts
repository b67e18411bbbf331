#!/usr/bin/env node
// Declares the commands. Each loads its own code only when it runs, so that help starts at once.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { Ingress } from "../stack/args/serving";
import { EXIT_CODES } from "./exit-codes";

const FORMATS = ["table", "json", "yaml"];

function output(choices: string[]): Option {
  return new Option("-o, --output <format>", "the form of the result").choices(choices).default(choices[0]);
}

function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function seconds(text: string): number {
  const [whole, hours = 0, minutes = 0, rest = 0] = /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s?)?$/.exec(text) ?? [];
  if (!whole) throw new InvalidArgumentError("Write it like 90s or 5m.");
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(rest);
}

function examples(...lines: string[]): string {
  return ["", "Examples:", ...lines.map((line) => `  ${line}`)].join("\n");
}

function withCluster(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig to use, in place of KUBECONFIG or ~/.kube/config")
    .option("--context <name>", "the kubeconfig context to use");
}

/** For the commands that write a Service's traffic. */
function withService(command: Command): Command {
  return withCluster(command)
    .argument("<name>", "the Knative Service")
    .option("-n, --namespace <name>", "its namespace; that of the kubeconfig's context if left out")
    .addOption(output(FORMATS))
    .addOption(
      new Option("--timeout <duration>", "how long to wait until the traffic is served")
        .argParser(seconds)
        .default(300, "5m"),
    );
}

export function declareCommands(finish: (exitCode: number) => void): Command {
  const { version } = JSON.parse(readFileSync(join(__dirname, "../../package.json"), "utf8")) as { version: string };
  const program = new Command("knative-stack")
    .description(
      "Look at Knative and its applications, and move them to Pulumi. Only send, rollback and resume write to a cluster.",
    )
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();

  withCluster(program.command("status"))
    .description("what is installed and what runs on it, whether it is healthy, and why not")
    .argument(
      "[name]",
      "one application in full, such as shop or broker/events; without -n, in the context's namespace",
    )
    .option("-n, --namespace <name>", "shows the applications of this namespace")
    .addOption(new Option("-A, --all-namespaces", "shows the applications of every namespace").conflicts("namespace"))
    .addOption(output([...FORMATS, "mermaid"]))
    .option("--wait", "poll until all is healthy or the timeout has passed")
    .addOption(
      new Option("--timeout <duration>", "how long to wait; implies --wait")
        .argParser(seconds)
        .default(600, "10m")
        .implies({ wait: true }),
    )
    .addHelpText("after", "\nExit codes: 0 healthy, 3 unhealthy, 4 not installed, 5 unreachable.")
    .addHelpText(
      "after",
      examples(
        "knative-stack status",
        "knative-stack status -n shop --wait --timeout 5m",
        "knative-stack status checkout -n shop",
        "knative-stack status -A -o mermaid",
      ),
    )
    .action(async (name, options) => finish(await (await import("./status/index.js")).runStatus(name, options)));

  withCluster(program.command("send"))
    .description("posts one CloudEvent, and explains its way: which Triggers match, and which hop is not ready")
    .argument("<name>", "a Broker, Channel, Sequence, Parallel, JobSink or Service, such as broker/events")
    .option("-n, --namespace <name>", "its namespace; that of the kubeconfig's context if left out")
    .requiredOption("--type <type>", "the event's type, such as order.made")
    .option("--source <uri>", "the event's source", "knative-stack")
    .option("--id <id>", "the event's id; a random one if left out")
    .option("--subject <subject>", "the event's subject")
    .option("--extension <name=value>", "a further attribute, which filters can see; may be repeated", repeated)
    .option("--data <data>", "the event's data: a text, @ and a file, or - for standard input")
    .option("--content-type <type>", "the data's type; if left out, JSON and text are recognised")
    .option("--dry-run", "only explains, and sends nothing")
    .addOption(output(FORMATS))
    .addOption(
      new Option("--timeout <duration>", "how long to wait for the answer").argParser(seconds).default(60, "1m"),
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 accepted, 3 a hop is not ready or the event failed, 4 no such name, 5 cannot be sent, 6 no subscriber.",
    )
    .addHelpText(
      "after",
      examples(
        "knative-stack send broker/events -n prod --type order.made --extension total=120 --data @order.json",
        "knative-stack send broker/events -n prod --type order.made --dry-run",
      ),
    )
    .action(async (name, options) => finish(await (await import("./send/index.js")).runSend(name, options)));

  withService(program.command("rollback"))
    .description("sends all of a Service's requests to the revision that served before, and holds them there")
    .option("--to <revision>", "the revision to go to")
    .addHelpText(
      "after",
      examples("knative-stack rollback shop -n prod", "knative-stack rollback shop -n prod --to shop-00007"),
    )
    .action(async (name, options) => finish(await (await import("./traffic/index.js")).runRollback(name, options)));

  withService(program.command("resume"))
    .description("ends the hold on a Service's traffic, by writing the traffic that the program last asked for")
    .option("--latest", "for a Service without a note of that traffic: sends all requests to the latest revision")
    .addHelpText("after", examples("knative-stack resume shop -n prod"))
    .action(async (name, options) => finish(await (await import("./traffic/index.js")).runResume(name, options)));

  withCluster(program.command("import"))
    .description("a Pulumi program for an install and its applications, from their YAML or from the cluster")
    .argument("[paths...]", "files, folders, or - for standard input; with none, the cluster is read")
    .option("-n, --namespace <name>", "reads the applications of this namespace from the cluster too")
    .option("--no-install", "leaves out the install")
    .addOption(output(["typescript", "yaml", "json"]))
    .addHelpText("after", "\nyaml is stack config for the package's own Pulumi project, and json is the args alone.")
    .addHelpText(
      "after",
      examples(
        "knative-stack import > index.ts",
        "knative-stack import -n shop --no-install > index.ts",
        "knative-stack import serving.yaml eventing.yaml > index.ts",
        "kustomize build overlays/prod | knative-stack import - -o yaml",
      ),
    )
    .action(async (paths, options) => (await import("./import/index.js")).runImport(paths, options));

  program
    .command("images")
    .description("the images and release files that a mirror must hold")
    .argument("[version]", "a minor of Knative; the newest in the catalog if left out")
    .option("--from <version>", "the installed version: adds the images of each step from there")
    .option("--operator-version <version>", "the Operator, where it is not of the same minor")
    .option("--ingress <name>", `one of ${Object.values(Ingress).join(", ")}; as in serving.ingress if left out`)
    .option("--source <names>", "event sources, such as kafka,redis", repeated)
    .option("--kafka <names>", "as eventing.kafka: any of broker,channel,sink", repeated)
    .option("--kafka-release-url <url>", "as eventing.kafka.release.baseUrl")
    .option("--no-serving", "leave out Serving")
    .option("--no-eventing", "leave out Eventing")
    .option("--serving-manifest <file>", "a local additional manifest of Serving", repeated)
    .option("--eventing-manifest <file>", "a local additional manifest of Eventing", repeated)
    .option("--mirror <prefix>", "as registry.mirror: replaces the host of every image")
    .option("--rewrite <from=to>", "as registry.rewrites: replaces a prefix", repeated)
    .option("--release-url <url>", "as operator.release.baseUrl: where operator.yaml is downloaded from")
    .option("--release-file <file>", "as operator.release.file: a local operator.yaml")
    .addOption(output([...FORMATS, "pairs", "files"]))
    .addHelpText("after", "\npairs is one image and its target a line, and files one URL and its path on a mirror.")
    .addHelpText(
      "after",
      examples(
        "knative-stack images 1.23 --ingress istio --source kafka",
        "knative-stack images 1.23 --from 1.21 --mirror registry.corp/knative -o pairs | xargs -n2 crane copy",
      ),
    )
    .action(async (wanted, options) => (await import("./images.js")).runImages(wanted, options));

  program
    .command("versions")
    .description("what each Operator bundles, or the path between two versions of Knative")
    .argument("[version]", "an Operator to show in full; or, with a second version, the installed Knative")
    .argument("[target]", "the Knative to go to")
    .option("--all", "list every patch release of the Operator")
    .addOption(output(FORMATS))
    .addHelpText(
      "after",
      examples("knative-stack versions", "knative-stack versions 1.22", "knative-stack versions 1.17 1.23"),
    )
    .action(async (from, to, options) => (await import("./versions.js")).runVersions(from, to, options));

  program
    .command("summary")
    .description("Markdown for a pull request, from `pulumi preview --json`")
    .argument("[file]", "the preview's JSON, or - for standard input", "-")
    .option("--fail-on-destructive", "exit with 2 if the preview is destructive")
    .addHelpText("after", examples("pulumi preview --json | knative-stack summary --fail-on-destructive"))
    .action(async (file, options) => finish(await (await import("./summary/index.js")).runSummary(file, options)));

  program
    .command("role")
    .description("the read-only ClusterRole that a preview needs")
    .addHelpText("after", examples("knative-stack role | kubectl apply -f -"))
    .action(async () => void process.stdout.write((await import("./role.js")).previewRole()));

  return program;
}

/** Runs one command line, and returns its exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode = 0;
  try {
    await declareCommands((code) => (exitCode = code)).parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    const { UserError } = await import("../core/problems.js");
    const { ClusterError } = await import("../kube/errors.js");
    const { explainUnreadable, tell } = await import("./output.js");
    if (error instanceof ClusterError) tell(`error: ${explainUnreadable(error.message)}`);
    else if (error instanceof UserError) tell(`error: ${error.message}`);
    else throw error;
    return EXIT_CODES.mistake.code;
  }
}

if (require.main === module) {
  // A reader such as `head` may leave before all is written.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  void main(process.argv.slice(2)).then((code) => (process.exitCode = code));
}
