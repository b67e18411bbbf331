// What Serving's webhook refuses in a revision's containers.
import { checkResources } from "../../../core/container";
import { invalid, problem, type Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { listed, pathTo } from "../../../core/text";
import { checkChoice, checkOneOf, checkRange, checkUnique, isSet, known, neverReady } from "../../shared/field-checks";
import { Protocol } from "../../pod/args";
import { IMAGE_AS_URL } from "../../pod/kubernetes";
import type { Pod } from "../../shared/specs";
import { containersOf, type PlacedContainer } from "../../pod/view";

/** The queue-proxy listens on these, in the same pod. */
const RESERVED_PORTS = [8008, 8012, 8013, 8022, 9090, 9091];
const RESERVED_VARIABLES = ["PORT", "K_SERVICE", "K_CONFIGURATION", "K_REVISION"];

export const QUEUE_PROXY = "queue-proxy";

export function* checkContainers(pod: Pod): Problems {
  const all = containersOf(pod);
  for (const placed of all) {
    yield* checkContainer(placed);
    yield* checkEnv(placed);
    yield* checkPorts(placed);
  }
  const running = all.filter(({ role }) => role !== "init");
  const names = all.map(({ container, path }): [string | undefined, string] => [container.name, pathTo(path, "name")]);
  // Serving's webhook admits two init containers of the same name, and Kubernetes then refuses the pod.
  yield* checkUnique(names, "container", (path, cause, fix) => {
    const [name] = names.find(([, each]) => each === path) ?? [];
    const refuse = running.some(({ container }) => container.name === name) ? invalid : neverReady;
    return refuse(path, cause, fix);
  });

  const [, ...further] = running.flatMap(({ container, path }) => known(container.ports, pathTo(path, "ports")));
  for (const [, path] of further) {
    const fix = "Give a port only to the container that takes the requests. The others can listen without one.";
    yield invalid(path, "Serving allows one port in all of a Service's containers", fix);
  }
}

function* checkContainer({ container, path }: PlacedContainer): Problems {
  const { name, image, securityContext, terminationMessagePolicy } = container;
  if (name === QUEUE_PROXY) {
    const cause = `Serving adds a container ${QUEUE_PROXY} itself`;
    yield problem("reserved", { path: pathTo(path, "name"), cause, fix: "Use another name.", subject: name });
  }
  if (!image) yield invalid(pathTo(path, "image"), "this is required", "Set it to the image of your app.");
  else if (isSet(image) && !IMAGE_AS_URL.test(image) && !isImageReference(image)) {
    // The image is not quoted, as the mistake may be a credential in it.
    const fix = 'Write it like "registry.example.com/team/app:1.2", with no scheme, and capitals only in the tag.';
    yield invalid(pathTo(path, "image"), "this is no image reference", fix);
  }
  yield* checkChoice(terminationMessagePolicy, pathTo(path, "terminationMessagePolicy"), [
    "File",
    "FallbackToLogsOnError",
  ]);
  // Serving's webhook refuses only an amount that it cannot parse. It admits other mistakes, and the pod then never starts.
  for (const found of checkResources(container.resources ?? {}, undefined, pathTo(path, "resources"))) {
    const isParsed = found.id === "invalid-quantity" && parseQuantity(String(found.value)) !== undefined;
    yield found.id === "invalid-value" || isParsed ? { ...found, id: "never-ready" } : found;
  }
  if (securityContext?.privileged === true)
    yield invalid(pathTo(path, "securityContext", "privileged"), "Serving runs no privileged container", "Remove it.");
  for (const id of ["runAsUser", "runAsGroup"] as const)
    yield* checkRange(securityContext?.[id], pathTo(path, "securityContext", id), 0);
}

function* checkEnv({ container, path, role }: PlacedContainer): Problems {
  const variables = known(container.env, pathTo(path, "env"));
  for (const [{ name }, at] of variables) {
    if (!name) yield invalid(pathTo(at, "name"), "this is required", "Give the variable a name.");
    // Serving sets PORT only in the container that takes the requests.
    else if (RESERVED_VARIABLES.includes(name) && (name !== "PORT" || role === "serving")) {
      const fix = name === "PORT" ? "Remove it, and set port." : "Remove it, or use another name.";
      yield problem("reserved", { path: pathTo(at, "name"), cause: `Serving sets ${name} itself`, fix, subject: name });
    }
  }
  if (role !== "init")
    yield* checkUnique(
      variables.map(([{ name }, at]) => [name, pathTo(at, "name")]),
      "variable",
    );
  for (const [source, at] of known(container.envFrom, pathTo(path, "envFrom")))
    yield* checkOneOf(source, at, ["configMapRef", "secretRef"]);
}

function* checkPorts({ container, path, role }: PlacedContainer): Problems {
  for (const [{ containerPort, name, protocol }, at] of known(container.ports, pathTo(path, "ports"))) {
    yield* checkRange(containerPort, pathTo(at, "containerPort"), 0, 65535);
    if (RESERVED_PORTS.includes(Number(containerPort))) {
      const cause = `Serving keeps the port ${containerPort} for its queue-proxy`;
      const fix = `Use none of ${listed(RESERVED_PORTS.map(String))}.`;
      yield problem("reserved", { path: pathTo(at, "containerPort"), cause, fix });
    }
    if (role === "init") continue;
    yield* checkChoice(name, pathTo(at, "name"), Object.values(Protocol));
    yield* checkChoice(protocol, pathTo(at, "protocol"), ["TCP"]);
  }
}

/** Whether Serving's webhook takes the text for `registry/repository:tag@digest`. It is more lenient than a container runtime. */
function isImageReference(text: string): boolean {
  const [tagged = "", digest, more] = text.split("@");
  if (more !== undefined || (digest !== undefined && !/^sha256:[0-9a-f]{64}$/.test(digest))) return false;
  const [, name = tagged, tag = ""] = /^(.*):([^:/]*)$/.exec(tagged) ?? [];
  const [, registry = "", repository = name] = /^([^/]*[.:][^/]*)\/(.*)$/.exec(name) ?? [];
  const isHost = /^(\[[\da-fA-F:.]+\]|[^\s/?#@[\]\\^`{|}%:]*)(:\d*)?$/.test(registry);
  return isHost && /^[-\w.]{0,128}$/.test(tag) && /^[-a-z0-9_./]{2,255}$/.test(repository);
}
