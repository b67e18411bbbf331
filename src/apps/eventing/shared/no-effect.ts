// The settings of a destination or a delivery that have no effect without another.
import type { Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { ignored, isSet } from "../../shared/field-checks";
import type { AppToValidate } from "../../shared/kind";
import type { KnativeConfig } from "../../shared/knative-config";
import { hasOnlyBuiltIns } from "./channels";
import { objectsIn } from "./objects-in";

const OIDC = "authentication-oidc";

export function* checkNoEffect({ main, facts }: AppToValidate, config: KnativeConfig): Problems {
  for (const [object, path] of objectsIn(main.spec, "spec")) {
    if (isSet(object.audience) && (object.ref || object.uri) && !config.mayBe(OIDC, "enabled"))
      yield ignored(
        pathTo(path, "audience"),
        `without the feature flag ${OIDC}, Eventing sends no token`,
        config.fix("Remove it, or set", "features", OIDC, ' to "enabled"'),
      );

    // Kafka's dispatcher has defaults for both fields. A delivery without `retry` gets both from `planRetries`.
    if (!path.endsWith(".delivery") || isUnknown(object) || !isSet(object.retry) || !hasOnlyBuiltIns(facts)) continue;
    const [given, missing] = object.backoffDelay
      ? ["backoffDelay", "backoffPolicy"]
      : ["backoffPolicy", "backoffDelay"];
    if (object[given] && !object[missing])
      yield ignored(pathTo(path, given), `without ${missing}, Eventing retries with no pause`, `Set ${missing} too.`);
  }
}
