// What `adopt` means for every component.
import type { ProviderTraits } from "./ownership";
import { problem, type Problems } from "./problems";

/** `foreign` counts the component's objects that another stack or tool still manages. */
export function* checkAdopt(foreign: number, { upserts }: ProviderTraits): Problems {
  if (foreign === 0) {
    const cause =
      "there is nothing to adopt, and while this is set, destroy and removals leave everything on the cluster";
    yield problem("adoption", { path: "adopt", cause, fix: "Remove it.", subject: "done" });
  } else if (!upserts) {
    const cause = "from version 4.29 the Kubernetes provider refuses to create an object that exists";
    const fix = "Set upsertExistingObjects to true on the provider for this update.";
    yield problem("adopt-provider", { path: "adopt", cause, fix });
  }
}
