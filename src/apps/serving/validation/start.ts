// What Serving's webhook admits, and then keeps a revision from starting or from staying up.
import { coerce, lt } from "semver";
import { DEFAULT_TIMEOUT_SECONDS } from "../../../core/component";
import { problem, type Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { DEFAULT_PORT } from "../../pod/containers";
import { containersOf, type PlacedContainer } from "../../pod/view";
import { LOOPBACK } from "../../shared/addresses";
import { ignored, isSet } from "../../shared/field-checks";
import type { AppToValidate } from "../../shared/kind";
import type { KnativeConfig } from "../../shared/knative-config";
import type { ServiceSpec } from "../../shared/specs";
import type { ServiceSettings } from "../args";
import { PROGRESS_DEADLINE, TEMPLATE_ANNOTATIONS } from "../render";
import { Annotations, OF_REVISION } from "./annotations";

export type ServiceToValidate = AppToValidate<ServiceSettings, ServiceSpec>;

/** The registry of an image that names none, as Serving's list of skipped registries must have it. */
const DOCKER_HUB = "index.docker.io";

/** These stand for images that were loaded into the nodes. Serving skips them unless its config has another list. */
const NO_REGISTRY = /^(kind|ko|dev)\.local$/;

const SKIPPED = "registries-skipping-tag-resolving";

/** A start that is quicker than this is not worth a read of the cluster's progress deadline. */
const QUICK_SECONDS = 60;

const SECOND_IN_NANOSECONDS = 1e9;

export function* checkStart(app: ServiceToValidate, config: KnativeConfig): Problems {
  for (const placed of containersOf(app.main.spec.template?.spec ?? {})) {
    yield* checkRegistry(placed, config);
    yield* checkProbeTimes(placed, app, config);
    if (placed.role === "serving") yield* checkProbeTargets(placed, app, config);
  }
}

/** Serving's controller turns each tag into a digest, by asking the registry from its own pod. */
function* checkRegistry({ container, path }: PlacedContainer, config: KnativeConfig): Problems {
  const { image, imagePullPolicy } = container;
  if (!isSet(image) || image.includes("@")) return;
  const [, named] = /^(localhost|[^/]*[.:][^/]*)\//.exec(image) ?? [];
  const registry = named ?? DOCKER_HUB;
  const why = LOOPBACK.test(registry)
    ? `where ${registry} is that pod itself`
    : NO_REGISTRY.test(registry)
      ? `where ${registry} is no registry`
      : !named && imagePullPolicy === "Never" && "on Docker Hub, even for an image that is only on the nodes";
  const skipped = why && config.value<string[]>("deployment", SKIPPED);
  if (!skipped || skipped.includes(registry)) return;
  yield problem("unresolvable-image", {
    path: pathTo(path, "image"),
    cause: `Serving's controller looks up the tag from its own pod, ${why}`,
    fix: config.fix(`Name the image by its digest, or add ${quote(registry)} to`, "deployment", SKIPPED),
    subject: registry,
  });
}

function* checkProbeTimes(
  { container, path }: PlacedContainer,
  { main, settings }: ServiceToValidate,
  config: KnativeConfig,
): Problems {
  const annotations = new Annotations(main.spec.template?.metadata?.annotations, TEMPLATE_ANNOTATIONS, OF_REVISION);
  for (const kind of ["startupProbe", "readinessProbe"] as const) {
    const probe = container[kind];
    if (!isSet(probe) || hasUnknown(probe)) continue;
    const delay = Number(probe.initialDelaySeconds ?? 0);
    const period = Number(probe.periodSeconds) || 10;
    const earliest = delay + ((Number(probe.successThreshold) || 1) - 1) * period;
    // A readiness probe goes on after any number of failures, so only a startup probe says how long a start may take.
    const latest = kind === "startupProbe" ? delay + (Number(probe.failureThreshold) || 3) * period : earliest;
    const ownDeadline = annotations.text(PROGRESS_DEADLINE);
    if (isUnknown(ownDeadline) || (!ownDeadline && !config.isKnown && latest <= QUICK_SECONDS)) continue;
    const nanoseconds =
      annotations.number(PROGRESS_DEADLINE) || config.value<number>("deployment", "progress-deadline");
    const deadline = Number(nanoseconds) / SECOND_IN_NANOSECONDS;
    const { readyTimeoutSeconds: timeout = DEFAULT_TIMEOUT_SECONDS } = settings;
    const found = (cause: string, fix: string): Problems => [
      problem("slow-start", { path: pathTo(path, kind), cause, fix }),
    ];
    const passes = `this probe passes after ${earliest} s at the earliest`;
    const givesUp = `Serving gives a revision up after its progress deadline of ${deadline} s`;
    const raiseBoth = `Set progressDeadlineSeconds and readyTimeoutSeconds to more than ${latest}, or shorten the probe.`;
    if (earliest >= deadline) yield* found(`${passes}, and ${givesUp}`, raiseBoth);
    else if (latest > deadline) yield* found(`this probe allows ${latest} s for a start, and ${givesUp}`, raiseBoth);
    else if (earliest >= timeout)
      yield* found(
        `${passes}, and the update waits for ${timeout} s`,
        `Set readyTimeoutSeconds to more than ${latest}.`,
      );
  }
}

/** Serving rewrites the port of a liveness probe, and the host of a readiness probe. */
function* checkProbeTargets(
  { container, path }: PlacedContainer,
  { facts }: ServiceToValidate,
  config: KnativeConfig,
): Problems {
  const servingPort = container.ports?.[0]?.containerPort || DEFAULT_PORT;
  for (const handler of ["httpGet", "tcpSocket"] as const) {
    const host = container.readinessProbe?.[handler]?.host;
    if (isSet(host) && !LOOPBACK.test(host))
      yield ignored(
        pathTo(path, "readinessProbe", handler, "host"),
        "Serving always sends a readiness probe to 127.0.0.1",
        "Remove it. To name a virtual host, send the header Host.",
      );

    const port = container.livenessProbe?.[handler]?.port;
    if (typeof port !== "number" || !port || port === servingPort || hasUnknown(container.ports)) continue;
    const flag = "multi-container-probing";
    const version = coerce(facts.parts?.serving?.version);
    const isOld = version !== null && lt(version, "1.22.0");
    if (!isOld && config.mayBe(flag, "enabled")) continue;
    yield ignored(
      pathTo(path, "livenessProbe", handler, "port"),
      `Serving sends this probe to the port ${servingPort} instead, and the container is restarted whenever it fails there`,
      `${config.fix("Set", "features", flag, ' to "enabled"')} That keeps the port from Serving 1.22 on.`,
    );
  }
}
