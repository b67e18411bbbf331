// `import`: the result on standard output, and what did not carry over on standard error.
import { UserError } from "../../core/problems";
import { sourceName } from "../input";
import { type ClusterOptions, connect } from "../live";
import { print, tell } from "../output";
import { importCluster } from "./cluster";
import { convert } from "./convert";
import type { Draft } from "./draft";
import { readObjects } from "./files";
import { arranged, asProgram, asStackConfig } from "./print";

export interface ImportOptions extends ClusterOptions {
  output: "typescript" | "yaml" | "json";
}

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const notes: string[] = [];
  const draft = paths.length > 0 ? importFiles(paths, options, notes) : importCluster(connect(options), notes);
  const args = arranged(await draft);
  if (options.output === "typescript") process.stdout.write(asProgram(args));
  else await print(options.output, options.output === "yaml" ? asStackConfig(args) : args, () => []);
  for (const note of new Set(notes)) tell(`note: ${note}`);
}

async function importFiles(paths: string[], { kubeconfig, context }: ClusterOptions, notes: string[]): Promise<Draft> {
  if (kubeconfig ?? context) {
    throw new UserError({
      cause: "both files and a cluster are named",
      fix: "Pass paths, or --kubeconfig and --context, not both.",
    });
  }
  const sources = paths.map((path) => sourceName(path));
  return convert({ objects: await readObjects(paths, notes), live: false, sources }, notes);
}
