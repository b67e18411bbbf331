// Cloud Run's manifests have the API version of a Knative Service, and settings that Knative ignores. Among those settings
// is who may call the Service.
import { VISIBILITY_LABEL } from "../../../apps/serving/render";
import { Visibility } from "../../../apps/serving/args";
import { AUTOSCALING } from "../../../apps/serving/scale";
import { spellingsOf } from "../../../apps/serving/validation/annotations";
import type { StoredApp } from "../../../apps/shared/kind";
import { at, type Data, isData } from "../../../core/data";
import { overlay } from "../../../core/merge";
import { listed, pathTo } from "../../../core/text";
import type { Found } from "../found";
import { describe } from "../install";

const PREFIX = "run.googleapis.com/";

/** The keys of Cloud Run's labels, annotations and node selectors, and the names of its runtime classes. */
const OF_CLOUD_RUN = /^(run|cloud)\.googleapis\.com\//;

/** A manifest for Cloud Run may have none of its settings, and then only the namespace tells. */
const PROJECT_NUMBER = /^\d{9,13}$/;

const GOOGLE_ACCOUNT = /@.*\.gserviceaccount\.com$/;

/** The fields in which Cloud Run takes a number in quotes, and Kubernetes does not. */
const NUMBER_FIELD = /^(port|containerPort|containerConcurrency|percent|\w+(Seconds|Threshold))$/;

/** By the name of an annotation or a field, what takes its place on Knative. */
const ADVICE: Record<string, string> = {
  "cloudsql-instances": "Run the Cloud SQL Auth Proxy among sidecars.",
  "vpc-access-connector": "The pods use the cluster's network.",
  "network-interfaces": "The pods use the cluster's network.",
  "container-dependencies": "The containers start without waiting for each other.",
  secrets: "Create a Kubernetes Secret for each of its names.",
  accelerator: "Choose the nodes with a GPU by their own labels, in nodeSelector.",
  serviceAccountName: "Name a Kubernetes ServiceAccount that may act as this Google account.",
};

/** A setting that only Cloud Run reads. */
interface Setting {
  path: string;
  /** Such as `ingress` for `run.googleapis.com/ingress`. */
  name: string;
}

/** A Service of Cloud Run's as Knative can run it. Any other Service is returned as it is. */
export function fromCloudRun(service: StoredApp, found: Found, notes: string[]): StoredApp {
  const settings: Setting[] = [];
  const labels = withoutSettings(service.labels, "metadata.labels", settings);
  const annotations = withoutSettings(service.annotations, "metadata.annotations", settings);
  const spec = withoutSettings(service.spec, "spec", settings);
  const isInProject = found.written && PROJECT_NUMBER.test(service.namespace ?? "");
  if (settings.length === 0 && !isInProject) return service;
  if (!found.written) {
    // The Service runs on Knative already, and an adoption must change neither its revision nor its address.
    const paths = listed(
      settings.map(({ path }) => path),
      Infinity,
    );
    const reach = labels[VISIBILITY_LABEL]
      ? ""
      : ' The Service is public. To close it, set visibility: "cluster-local".';
    notes.push(`${found.where()}: only Cloud Run reads ${paths}. Kept, so that the adoption changes nothing.${reach}`);
    return service;
  }

  const scale = scaleOf(service);
  for (const { path, name } of settings) {
    const isScale = path.startsWith("metadata.") && `${AUTOSCALING}/${name}` in scale;
    const outcome = isScale ? `It became scale.${name.slice(0, 3)}, which counts for each revision.` : "Left out.";
    notes.push(found.remark(path, `only Cloud Run reads this. ${outcome} ${ADVICE[name] ?? ""}`.trimEnd()));
  }
  noteGoogleServices(spec, "spec", found, notes);

  const isProject = /^\d+$/.test(service.namespace ?? "");
  if (isProject) notes.push(found.remark("metadata.namespace", "this is the number of a Google project. Left out."));
  const privacy = whyPrivate(service);
  if (privacy && !labels[VISIBILITY_LABEL]) {
    const fix = "Remove visibility to let anyone call the Service.";
    notes.push(`${found.where()}: ${describe(found)} gets visibility: "cluster-local", as ${privacy}. ${fix}`);
  }
  return {
    ...service,
    namespace: isProject ? undefined : service.namespace,
    labels: privacy ? { ...labels, [VISIBILITY_LABEL]: Visibility.ClusterLocal } : labels,
    annotations,
    spec: Object.keys(scale).length > 0 ? overlay(spec, { template: { metadata: { annotations: scale } } }) : spec,
  };
}

/** Undefined only where the manifest shows that anyone may call the Service. */
function whyPrivate({ annotations }: StoredApp): string | undefined {
  const setting = (name: string): string | undefined => annotations[PREFIX + name]?.toLowerCase();
  if ((setting("ingress") ?? "all") !== "all") return `${PREFIX}ingress keeps the internet from calling it directly`;
  if (setting("iap-enabled") === "true") return "Knative has no Identity-Aware Proxy to check its callers";
  if (setting("default-url-disabled") === "true") return "it has no public URL on Cloud Run";
  if (setting("invoker-iam-disabled") === "true") return undefined;
  return "Cloud Run admits only the callers that IAM allows, which a manifest does not list, and Knative checks no caller";
}

/** The revision's annotations for the bounds that Cloud Run has on the whole Service. The revision's own bounds win. */
function scaleOf({ annotations, spec }: StoredApp): Data {
  const isOnRevision = (bound: string): boolean =>
    spellingsOf(`${AUTOSCALING}/${bound}-scale`).some((key) => at(spec, "template", "metadata", "annotations", key));
  const bounds = ["min", "max"].filter((bound) => annotations[`${PREFIX}${bound}Scale`] && !isOnRevision(bound));
  return Object.fromEntries(
    bounds.map((bound) => [`${AUTOSCALING}/${bound}Scale`, annotations[`${PREFIX}${bound}Scale`]]),
  );
}

/** A copy without Cloud Run's settings, which are added to `settings`, and with its quoted numbers as numbers. */
function withoutSettings<Value>(value: Value, path: string, settings: Setting[]): Value {
  if (Array.isArray(value))
    return value.map((entry, index) => withoutSettings(entry, pathTo(path, index), settings)) as Value;
  if (!isData(value)) return value;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const isSetting =
      OF_CLOUD_RUN.test(key) ||
      (key === "runtimeClassName" && OF_CLOUD_RUN.test(String(inner))) ||
      (key === "serviceAccountName" && GOOGLE_ACCOUNT.test(String(inner)));
    if (isSetting) {
      settings.push({ path: pathTo(path, key), name: key.replace(OF_CLOUD_RUN, "") });
      return [];
    }
    const isNumber = NUMBER_FIELD.test(key) && /^\d+$/.test(String(inner)) && !/(labels|annotations)$/.test(path);
    return [[key, isNumber ? Number(inner) : withoutSettings(inner, pathTo(path, key), settings)]];
  });
  return Object.fromEntries(entries) as Value;
}

/** Notes the fields that Knative reads too, and that on Cloud Run name something of Google's. */
function noteGoogleServices(value: unknown, path: string, found: Found, notes: string[]): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    const place = pathTo(path, Array.isArray(value) ? Number(key) : key);
    if (key === "secretKeyRef" || key === "secret") {
      const cause = "on Cloud Run this names a secret of Secret Manager, and a key is its version";
      notes.push(found.remark(place, `${cause}. Create a Kubernetes Secret with this name and key.`));
    } else if (key === "driver" && String(inner).endsWith(".run.googleapis.com"))
      notes.push(found.remark(place, "only Cloud Run has this driver. Name a CSI driver of your cluster."));
    else noteGoogleServices(inner, place, found, notes);
  }
}
