// The labels and annotations that Serving accepts and never reads: those that are misspelt, misplaced or overruled.
import { knownEntries } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import { type Problems, unlessNewer } from "../../../core/problems";
import { nearest, pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { ignored, isSet } from "../../shared/field-checks";
import { Visibility } from "../args";
import { VISIBILITY_LABEL } from "../render";
import { AUTOSCALING } from "../scale";
import { type Annotations, NETWORKING, OF_REVISION, OF_SERVICE, scaleArgFor, spellingsOf } from "./annotations";

/** Under these prefixes, `OF_SERVICE` and `OF_REVISION` list every annotation that a user can set. Any other key is a mistake. */
const OF_SERVING = /^((queue\.sidecar\.)?serving|autoscaling|networking)\.knative\.dev\//;

/** `labels` has the labels of the Service and of its template, by their paths. */
export function* checkIgnoredMetadata(
  ofService: Annotations,
  ofRevision: Annotations,
  labels: Record<string, Labels | undefined>,
): Problems {
  // The keys that the webhook refuses are left out here, as checkAnnotations reports them.
  yield* checkUnread(ofService, ofRevision, "podAnnotations", (key) => key.startsWith(AUTOSCALING));
  yield* checkUnread(ofRevision, ofService, "annotations", (key) => key.startsWith(NETWORKING) && !OF_SERVICE[key]);
  yield* checkForOthers(ofService, ofRevision, labels["metadata.labels"]);
  for (const [place, given] of Object.entries(labels)) {
    for (const [key, value] of knownEntries(given).filter(([each]) => OF_SERVING.test(each))) {
      const path = pathTo(place, key);
      const isRead = key === VISIBILITY_LABEL && place === "metadata.labels";
      if (isRead && value !== Visibility.ClusterLocal && isSet(value))
        yield ignored(path, `Serving knows only ${quote(Visibility.ClusterLocal)} here`, "Use the arg visibility.");
      else if (!isRead && key.endsWith("/visibility"))
        yield ignored(path, "Serving does not read this, so the Service is public", "Use the arg visibility.");
      else if (isIn(OF_REVISION, key) || isIn(OF_SERVICE, key))
        yield ignored(
          path,
          "Serving reads this as an annotation, and not as a label",
          `Move it to ${isIn(OF_SERVICE, key) ? "annotations" : scaleArgFor(key)}.`,
        );
    }
  }
}

const OF_CLOUD_RUN = "run.googleapis.com/";

/** Cloud Run's annotations that only describe a Service, or whose loss changes nothing that an app could rely on. */
const HARMLESS_OF_CLOUD_RUN =
  /\/(client-(name|version)|description|launch-stage|operation-id|urls|ingress-status|build-.*|execution-environment|startup-cpu-boost)$/;

/** The annotations that a webhook reads from a pod, in order to add a sidecar. */
const OF_INJECTORS = /^(sidecar\.istio\.io|linkerd\.io|vault\.hashicorp\.com|dapr\.io)\//;

/** The annotations that are meant for something other than Serving, and that do not reach it. */
function* checkForOthers(ofService: Annotations, ofRevision: Annotations, labels: Labels = {}): Problems {
  for (const annotations of [ofService, ofRevision]) {
    for (const [key, value] of knownEntries(annotations.given)) {
      const path = annotations.path(key);
      if (key === `${OF_CLOUD_RUN}ingress`) {
        if (value !== "all" && isSet(value) && !labels[VISIBILITY_LABEL] && !isUnknown(labels))
          yield ignored(
            path,
            "only Cloud Run reads this, so the Service is public",
            `Set visibility to ${quote(Visibility.ClusterLocal)}.`,
          );
      } else if (key.startsWith(OF_CLOUD_RUN) && !HARMLESS_OF_CLOUD_RUN.test(key))
        yield ignored(path, "only Cloud Run reads this", /Scale$/.test(key) ? "Use the arg scale." : "Remove it.");
      else if (OF_INJECTORS.test(key) && ofRevision.text(key) === undefined)
        yield ignored(path, "the annotations of a Service do not reach its pods", "Move it to podAnnotations.");
    }
  }
}

function isIn(table: Record<string, unknown>, key: string): boolean {
  return Object.keys(table).flatMap(spellingsOf).includes(key);
}

/** `other` has the annotations of the other object, the revision or the Service, which the arg `otherArg` sets. */
function* checkUnread(
  here: Annotations,
  other: Annotations,
  otherArg: string,
  isRefused: (key: string) => boolean,
): Problems {
  for (const key of Object.keys(here.given).filter((each) => OF_SERVING.test(each) && !isRefused(each))) {
    const path = here.path(key);
    const current = Object.keys(here.kinds).find((each) => spellingsOf(each).includes(key));
    if (current) {
      if (here.keyOf(current) !== key) yield ignored(path, `${current} is set too, and wins`, "Keep one.");
    } else if (key.endsWith("/visibility"))
      yield ignored(path, "Serving does not read this, so the Service is public", "Use the arg visibility.");
    else if (isIn(other.kinds, key))
      yield ignored(path, "Serving does not read this annotation here", `Move it to ${otherArg}.`);
    else {
      const [prefix, name = ""] = key.split("/");
      const names = Object.keys(here.kinds).flatMap((each) =>
        each.startsWith(`${prefix}/`) ? each.split("/").slice(1) : [],
      );
      const guess = nearest(name, names);
      const fix = guess ? `Did you mean "${prefix}/${guess}"?` : "Remove it, unless an extension reads it.";
      yield unlessNewer({ ...ignored(path, "Serving knows no such annotation", fix), guess });
    }
  }
}
