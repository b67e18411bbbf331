// `import`: the result on standard output, and what did not carry over on standard error.
import { UserError } from "../../core/problems";
import { Secrets } from "../../core/redact";
import { sourceName } from "../input";
import { type ClusterOptions, connect } from "../live";
import { print, tell } from "../output";
import { importCluster } from "./cluster";
import { convert } from "./convert";
import type { Draft } from "./draft";
import { readObjects } from "./files";
import { arranged, asProgram, asStackConfig, commandToSet, withoutSecretArgs } from "./print";
import { withSecretArgs } from "./secrets";

export interface ImportOptions extends ClusterOptions {
  output: "typescript" | "yaml" | "json";
}

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const notes: string[] = [];
  const stamped: string[] = [];
  const draft =
    paths.length > 0 ? importFiles(paths, options, notes, stamped) : importCluster(connect(options), notes, stamped);
  const { args, secrets } = withSecretArgs(arranged(await draft), stamped);
  const [isProgram, data] = [options.output === "typescript", withoutSecretArgs(args)];
  if (options.output === "typescript") process.stdout.write(asProgram(args, secrets.size > 0));
  else await print(options.output, options.output === "yaml" ? asStackConfig(data) : data, () => []);

  const hidden = new Secrets();
  for (const value of secrets.values()) hidden.add(value);
  for (const note of new Set(notes)) tell(`note: ${hidden.redact(note)}`);
  for (const secret of secrets.keys())
    tell(
      `note: ${secret.path}: this may be a credential, so its value is not printed. Set it with: ${commandToSet(secret, isProgram)}`,
    );
}

async function importFiles(
  paths: string[],
  { kubeconfig, context }: ClusterOptions,
  notes: string[],
  stamped: string[],
): Promise<Draft> {
  if (kubeconfig ?? context) {
    throw new UserError({
      cause: "both files and a cluster are named",
      fix: "Pass paths, or --kubeconfig and --context, not both.",
    });
  }
  const sources = paths.map((path) => sourceName(path));
  return convert({ objects: await readObjects(paths, notes), live: false, sources }, notes, stamped);
}
