// The settings of a revision that Serving's config overrules.
import type { Problems } from "../../../core/problems";
import { ignored } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import { TEMPLATE_ANNOTATIONS } from "../render";
import { AUTOSCALING } from "../scale";
import { Annotations, OF_REVISION } from "./annotations";
import type { ServiceToValidate } from "./start";

const MIN = `${AUTOSCALING}/min-scale`;
const MAX = `${AUTOSCALING}/max-scale`;
const RETENTION = `${AUTOSCALING}/scale-to-zero-pod-retention-period`;
const POD_INFO = "features.knative.dev/queueproxy-podinfo";

export function* checkOverruled({ main }: ServiceToValidate, config: KnativeConfig): Problems {
  const annotations = new Annotations(main.spec.template?.metadata?.annotations, TEMPLATE_ANNOTATIONS, OF_REVISION);
  for (const key of [MIN, RETENTION]) {
    const expectsZero = key === MIN ? annotations.number(MIN) === 0 : annotations.number(key) !== undefined;
    if (expectsZero && config.value("autoscaler", "enable-scale-to-zero") === false)
      yield ignored(
        annotations.path(key),
        "this Serving never scales to zero",
        config.fix("Remove it, or turn on", "autoscaler", "enable-scale-to-zero"),
      );
  }

  const min = annotations.number(MIN) ?? 0;
  const usualMax = min > 1 && annotations.text(MAX) === undefined ? config.value<number>("autoscaler", "max-scale") : 0;
  if (usualMax && min > usualMax)
    yield ignored(
      annotations.path(MIN),
      `this is above Serving's default maximum, so under load the revision drops to ${usualMax} pods`,
      "Set scale.max too.",
    );

  const flag = "queueproxy.mount-podinfo";
  if (annotations.text(POD_INFO)?.toLowerCase() === "enabled" && !config.mayBe(flag, "enabled", "allowed"))
    yield ignored(
      annotations.path(POD_INFO),
      `Serving reads this only with the feature flag ${flag}`,
      config.fix("Set", "features", flag, ' to "allowed"'),
    );
}
