// Pulumi listens for unhandled rejections on the whole process, whichever run or component they belong to. These
// functions keep a component's error from reaching the wrong run, or from being reported several times.
import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { isInline } from "./run";

/** The errors whose unhandled rejections reach no listener of the process, each with what is done in its place. */
let diverted: WeakMap<object, () => void> | undefined;

/** Calls `handle` for each unhandled rejection with this error, in place of the listeners of the process. */
export function divertRejections(error: unknown, handle: () => void): void {
  if (!diverted) {
    const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
    process.emit = ((event: string, ...args: unknown[]) => {
      const instead = event === "unhandledRejection" ? diverted?.get(args[0] as object) : undefined;
      instead?.();
      return instead !== undefined || emit(event, ...args);
    }) as typeof process.emit;
  }
  diverted ??= new WeakMap();
  if (error instanceof Object) diverted.set(error, handle);
}

/** Has a component's error fail its own inline run, and no other run of the process. */
export function keepInOwnRun(error: Error, component: pulumi.Resource): void {
  if (!isInline()) return;
  let isLogged = false;
  const log = (): void => {
    if (!isLogged) void pulumi.log.error(error.message, component);
    isLogged = true;
  };
  divertRejections(error, AsyncResource.bind(log));
}
