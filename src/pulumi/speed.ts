// The ways around the SDK that only buy speed. docs/performance.md has the gain of each. Each names its plain form, which
// can take its place.
import * as pulumi from "@pulumi/pulumi";
import { rpcKeepAlive, sdk } from "./hidden";
import { engineAddress, perRun } from "./run";

/**
 * The SDK takes a stack trace for each of a resource's promises, and maps every frame to its source. It also puts the whole
 * trace into the state, which Pulumi saves after each resource. For a child of ours, all that would only lead into this
 * package. One frame is kept, so that an error in a user's transformation still says where it is from.
 *
 * Plain form: `call()`.
 */
export function withShortStackTraces<T>(call: () => T): T {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Error.stackTraceLimit = 1;
  Error.prepareStackTrace = (error, [frame]) => `${error}\n    at ${frame}`;
  try {
    return call();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/**
 * An Output that depends on resources, built by hand. The plain form takes several Outputs and their promises, which a
 * program of many applications feels. The value may be an Output itself, or an object that holds Outputs.
 *
 * Plain form: `pulumi.output(resources).apply((all) => pulumi.all(all.map(({ urn }) => urn))).apply(() => value)`.
 */
export function dependentOutput<T>(value: Promise<unknown>, resources: Promise<pulumi.Resource[]>): pulumi.Output<T> {
  const lifted = value.then((each) => (holdsOutput(each) ? pulumi.output(each) : each));
  const isKnown = Promise.resolve(true);
  const isSecret = Promise.resolve(false);
  return new sdk.Output([], lifted, isKnown, isSecret, resources) as pulumi.Output<T>;
}

function holdsOutput(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return pulumi.Output.isInstance(value) || Object.values(value).some(holdsOutput);
}

/** The SDK's own debug lines about a registration or an invoke. */
const RPC_LINE = /^(Registering resource|RegisterResource|Invok)/;

interface DebugQueue {
  lines: string[];
  isSending: boolean;
}

const debugQueue = perRun((): DebugQueue => ({ lines: [], isSending: false }));

/** It keeps a call far below the size that gRPC allows. */
const MOST_LINES = 100;

let batchesDebugLines = false;

/**
 * The SDK logs three debug lines for each registration and each invoke, whether or not `--debug` will show them. Each line is
 * a call to the engine that waits for the one before. This has the lines that pile up during one call go in the next together.
 *
 * Plain form: do nothing.
 */
export function batchDebugLines(): void {
  if (batchesDebugLines) return;
  batchesDebugLines = true;
  const { debug } = pulumi.log;
  const sendAll = async (queue: DebugQueue): Promise<void> => {
    const release = rpcKeepAlive();
    queue.isSending = true;
    while (queue.lines.length > 0) await debug(queue.lines.splice(0, MOST_LINES).join("\n"));
    queue.isSending = false;
    release();
  };
  const batched: typeof debug = (message, resource, ...rest) => {
    if (resource || !RPC_LINE.test(message) || !engineAddress()) return debug(message, resource, ...rest);
    const queue = debugQueue();
    queue.lines.push(message);
    if (!queue.isSending) void sendAll(queue);
    return Promise.resolve();
  };
  Reflect.set(pulumi.log, "debug", batched);
}
