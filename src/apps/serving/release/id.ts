// The id of a release, such as `5d41402a.7d793037.0.4`: digests of the program's template, of its smoke tests and of its steps,
// and the Service's generation before the release. The Service keeps the id, so the next update can tell what the program has
// changed since. A comparison with the Service's spec could not: hand edits and Pulumi's transforms make that differ too.
import { createHash } from "node:crypto";
import { pick, tidy } from "../../../core/data";
import type { ServiceOnCluster } from "../types";

/** The digest of a check that the program does not have is `0`. */
export interface Digests {
  template: string;
  smokeTests: string;
  canary: string;
}

export const NO_CHECK = "0";

/** In place of the digest of the steps, for a release with `canary: { percent: 0 }`. A share of 0 then aborts nothing. */
export const WITHOUT_SHARE = "none";

/** No secret goes into a digest, as anyone who saw the digest could test guesses of that secret. */
export function digestsOf({ withoutSecrets: { settings, spec } }: ServiceOnCluster): Digests {
  const { smokeTests, canary } = settings;
  const withoutSteps = canary?.percent === 0 ? WITHOUT_SHARE : NO_CHECK;
  return {
    template: digestOf(spec.template),
    smokeTests: smokeTests?.length ? digestOf(smokeTests) : NO_CHECK,
    canary: canary?.steps ? digestOf(pick(canary, ["steps", "stepSeconds", "maxErrorPercent"])) : withoutSteps,
  };
}

export function releaseId({ template, smokeTests, canary }: Digests, generation = 0): string {
  return [template, smokeTests, canary, generation].join(".");
}

export function digestsIn(id: string | undefined): Digests | undefined {
  const [template, smokeTests, canary] = id?.split(".") ?? [];
  return template && smokeTests && canary ? { template, smokeTests, canary } : undefined;
}

function digestOf(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify(tidy({ value })))
    .digest("hex")
    .slice(0, 8);
}
