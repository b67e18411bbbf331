import { FIRST_WITH_OPENTELEMETRY } from "../../catalog/releases";

/** Config keys that some of Knative's programs read only when they start. */
export interface StartSetting {
  section: string;
  keys: RegExp;
  /** The only workloads that read them at start. Without it, all that are built on knative.dev/pkg do. */
  readers?: string[];
  except?: string[];
  /** The first minor in which the keys are read only at start. */
  from?: number;
  /** A part of the value that the readers do reload while they run. */
  watched?: RegExp;
}

export const OBSERVABILITY = { section: "observability", from: FIRST_WITH_OPENTELEMETRY };
export const TELEMETRY = /^(metrics-(protocol|endpoint|export-interval)|tracing-(protocol|endpoint|sampling-rate))$/;
export const ANY_KEY = /./;
