// `import`: the result on standard output, and what did not carry over on standard error.
//
// The input is users' YAML, which nothing has validated: any field may hold a value of any shape. So this folder reads
// objects as `Data`, through `Found` and `at()`, which do not throw where a field has another shape than its kind
// prescribes. The args are `Data` too, as they are built up key by key and only then checked.
import { UserError } from "../../core/problems";
import { Secrets } from "../../core/redact";
import { listed } from "../../core/text";
import { sourceName } from "../input";
import { type ClusterOptions, connect } from "../live";
import { print, tell } from "../output";
import { importApps, statementsOf } from "./apps";
import { noteUsed, readNamespace } from "./apps/cluster";
import type { Imported } from "./apps/domains";
import { hasInstallToAdopt, importCluster } from "./cluster";
import { convert, noteSkipped } from "./convert";
import type { Draft } from "./draft";
import { readObjects } from "./files";
import { describe, hasInstall, nothingToImport, Objects } from "./install";
import { arranged, asProgram, asStackConfig, commandToSet, withoutSecretArgs } from "./print";
import { SecretArgs, withAppSecrets, withSecretArgs } from "./secrets";

export interface ImportOptions extends ClusterOptions {
  output: "typescript" | "yaml" | "json";
  namespace?: string;
  /** False where only the applications are wanted. */
  install: boolean;
}

interface Read {
  install?: Draft;
  apps: Imported[];
}

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const notes: string[] = [];
  const knownSecrets: string[] = [];
  const secrets = new SecretArgs();
  const { install, apps } = await (paths.length > 0
    ? readFiles(paths, options, notes, knownSecrets)
    : readCluster(options, notes, knownSecrets));
  const args = install && withSecretArgs(arranged(install), knownSecrets, secrets);
  const isProgram = options.output === "typescript";
  if (options.output === "typescript") {
    const statements = statementsOf(apps, paths.length === 0, secrets, notes);
    process.stdout.write(asProgram(args, statements, secrets.values.size > 0));
  } else {
    if (!args)
      throw new UserError({
        cause: "applications have no form as stack config or as JSON",
        fix: "Leave out --output.",
      });
    if (apps.length > 0)
      notes.push(
        `${listed(apps.map(({ app }) => describe(app.found)))}: only a program can hold applications. Skipped.`,
      );
    const data = withoutSecretArgs(args);
    await print(options.output, options.output === "yaml" ? asStackConfig(data) : data, () => []);
  }

  // A note may quote an application that this output has no place for.
  const ofSkipped = new SecretArgs();
  if (!isProgram) for (const { app, args: own } of apps) withAppSecrets(app, own, ofSkipped);
  const hidden = new Secrets();
  for (const value of [...secrets.values.values(), ...ofSkipped.values.values()]) hidden.add(value);
  for (const note of new Set(notes)) tell(`note: ${hidden.redact(note)}`);
  for (const [secret, value] of secrets.values) {
    const flag = /^--[a-z][a-z.-]*=/.exec(value)?.[0];
    const what = flag ? `the whole argument, from ${flag} on,` : "it";
    tell(
      `note: ${secret.path}: this may be a credential, so its value is not printed. Set ${what} with: ${commandToSet(secret, isProgram)}`,
    );
  }
}

async function readFiles(
  paths: string[],
  options: ImportOptions,
  notes: string[],
  knownSecrets: string[],
): Promise<Read> {
  if (options.kubeconfig ?? options.context ?? options.namespace) {
    throw new UserError({
      cause: "both files and a cluster are named",
      fix: "Pass paths, or --kubeconfig, --context and --namespace, not both.",
    });
  }
  const all = await readObjects(paths, notes);
  const objects = new Objects(all);
  const apps = importApps(objects, notes);
  if (options.install && hasInstall(all))
    return { apps, install: convert({ objects, live: false }, notes, knownSecrets) };
  if (apps.length === 0)
    throw nothingToImport(
      objects,
      paths.map((path) => sourceName(path)),
    );
  noteSkipped(objects.skipped(), "is no application of Knative's", notes);
  return { apps };
}

async function readCluster(options: ImportOptions, notes: string[], knownSecrets: string[]): Promise<Read> {
  const client = connect(options);
  const { namespace } = options;
  if (namespace === undefined && !options.install)
    throw new UserError({ cause: "nothing is left to import", fix: "Add --namespace." });
  if (namespace === undefined) return { apps: [], install: await importCluster(client, notes, knownSecrets) };
  const apps = importApps(new Objects(await readNamespace(client, namespace, notes)), notes);
  if (apps.length === 0)
    throw new UserError({
      path: client.server,
      cause: `the namespace ${namespace} has no application of Knative's that you may list`,
      fix: "Check --namespace and --context.",
    });
  noteUsed(
    apps.map(({ app }) => app),
    notes,
  );
  if (options.install && (await hasInstallToAdopt(client, notes)))
    return { apps, install: await importCluster(client, notes, knownSecrets) };
  notes.push('After the first successful "pulumi up", remove adopt.');
  return { apps };
}
