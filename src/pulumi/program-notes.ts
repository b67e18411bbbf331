// Notes what the SDK does not keep of a program: two options of its resources, and the `apply` callbacks that a preview
// skips. The package's index loads this file at once, as the program may construct resources before the first component
// of ours.
import { join, sep } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "./await-output";
import { type Apply, sdk } from "./hidden";
import { onEachProgram, perRun } from "./run";

interface NotedOptions {
  envVarMappings?: Record<string, string>;
  retainOnDelete?: boolean;
}

const noted = new WeakMap<pulumi.Resource, NotedOptions>();

onEachProgram(() =>
  pulumi.runtime.registerStackTransformation(({ resource, opts }) => {
    const { envVarMappings, retainOnDelete = opts.parent && isRetained(opts.parent) } = opts as NotedOptions;
    if (envVarMappings || retainOnDelete) noted.set(resource, { envVarMappings, retainOnDelete });
    return undefined;
  }),
);

/** The environment variables that a provider's `envVarMappings` fill from others. */
export function mappedVariables(provider: pulumi.Resource): string[] {
  return Object.values(noted.get(provider)?.envVarMappings ?? {});
}

/** Whether a resource has `retainOnDelete`, of its own or from a parent. */
export function isRetained(resource: pulumi.Resource): boolean {
  return noted.get(resource)?.retainOnDelete === true;
}

/** In a preview, the Outputs with an `apply` whose callback may construct a resource. */
const appliedOutputs = perRun((): pulumi.Output<unknown>[] => []);

/** By a callback's source text, whether the callback is the program's own and calls anything. */
const mayConstruct = new Map<string, boolean>();

/** Source text with a `new` or a call in it. */
const CALLS_SOMETHING = /\bnew\b|[\w$)\]]\(/;

/** The callbacks of Pulumi's packages and of this one are not the program's own. */
const LIBRARY_FOLDERS = [`${sep}@pulumi${sep}`, join(__dirname, "..", sep)];

const { prototype } = sdk.Output;
const { apply } = prototype;

prototype.apply = function noteApply(callback, runWithUnknowns) {
  if (!runWithUnknowns && pulumi.runtime.isDryRun()) {
    const source = String(callback);
    if (!mayConstruct.has(source)) {
      const isOwn = (file: string): boolean => !LIBRARY_FOLDERS.some((folder) => file.includes(folder));
      mayConstruct.set(source, CALLS_SOMETHING.test(source) && isOwn(fileThatCalled(noteApply)));
    }
    if (mayConstruct.get(source)) appliedOutputs().push(this);
  }
  return apply.call(this, callback, runWithUnknowns);
};

function fileThatCalled(called: Apply): string {
  const { prepareStackTrace } = Error;
  const trace: { stack?: string } = {};
  Error.prepareStackTrace = (_, [caller]) => caller?.getFileName();
  Error.captureStackTrace(trace, called);
  const file = trace.stack ?? "";
  Error.prepareStackTrace = prepareStackTrace;
  return file;
}

/**
 * Whether this preview has skipped a callback because its value is unknown. The update may then have more resources
 * than the preview.
 */
export async function hasSkippedApply(): Promise<boolean> {
  const settled = await Promise.allSettled(appliedOutputs().map(awaitOutput));
  return settled.some((each) => each.status === "fulfilled" && !each.value.known);
}
