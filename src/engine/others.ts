// Lets a write wait for the rest of the update. Waiting for certain other components could last for ever, as they may depend
// on the one that waits. So the write waits until nothing else is at work, which happens whatever depends on what.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { registrationsUnderWay } from "../pulumi/registrations";
import { perRun } from "../pulumi/run";

const POLL_MS = 100;

/** Between two pieces of work, a component may be silent for a moment. */
const SILENCE_MS = 1_000;

const work = perRun(() => ({ underWay: 0, goingFirst: 0 }));

/** Counts something that Pulumi does not see as work, such as a readiness wait, for as long as it lasts. */
export function asWork<T>(promise: Promise<T>): Promise<T> {
  const counter = work();
  counter.underWay++;
  return promise.finally(() => counter.underWay--);
}

/**
 * Resolves once every other resource of the program is done, or itself waits. Gives false where one of them has failed.
 * A write that `goesFirst` counts as work for the writes that do not.
 */
export async function untilOthersRest({ goesFirst = false }): Promise<boolean> {
  const counter = work();
  const isBusy = (): boolean => counter.underWay + registrationsUnderWay() + (goesFirst ? 0 : counter.goingFirst) > 0;
  counter.goingFirst += Number(goesFirst);
  for (let silentMs = 0; silentMs < SILENCE_MS; await sleep(POLL_MS)) silentMs = isBusy() ? 0 : silentMs + POLL_MS;
  counter.goingFirst -= Number(goesFirst);
  return !pulumi.log.hasErrors();
}
