// Renders and checks a Service's `sink`, and turns it back into that arg for `import`. With `sink: broker`, the template has:
//
//   annotations   knative-stack/sink: {"apiVersion":"eventing.knative.dev/v1","kind":"Broker","name":"events",…}
//   env           K_SINK=http://broker-ingress.knative-eventing.svc.cluster.local/shop/events
//
// Only the cluster knows that address, so sink-address.ts fills it in. Serving copies the annotation to each revision, which
// thereby tells later updates what it sends to.
import { at, type Data, entriesOf, isData, nested, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import { ANNOTATIONS } from "../../core/ownership";
import { invalid, type Problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { ownSinkOf, variableOf } from "../pod/binding";
import { POD } from "../pod/containers";
import { checkDestination } from "../shared/destination-checks";
import { isSet, neverReady } from "../shared/field-checks";
import type { ArgMove } from "../shared/kind";
import { KnativeConfig } from "../shared/knative-config";
import type { Origins } from "../shared/origins";
import type { ServiceSettings } from "./args";

export type Sink = NonNullable<ServiceSettings["sink"]>;

export const USE_BINDING = "Use a KnativeSinkBinding in place of sink.";

const CONTAINER_LISTS = ["containers", "initContainers"];

/** The spec has had the raw `spec` merged in, so any of its values may have any type. */
export function withSink(spec: Data, { sink }: ServiceSettings, origins: Origins, problems: Problem[]): Data {
  if (!sink) return spec;
  const { ref, uri = "", caCerts } = sink;
  origins.derived("spec.sink", "sink");
  const names = caCerts ? ["K_SINK", "K_CA_CERTS"] : ["K_SINK"];
  for (const { path, name } of variablesNamed(spec, names)) {
    const arg = origins.argAt(pathTo("", ...path));
    problems.push(invalid(arg, `this sets ${name}, and so does sink`, "Keep one of the two."));
  }
  for (const list of CONTAINER_LISTS)
    for (const [index, { env }] of entriesOf(at(spec, "template", "spec", list)).entries())
      origins.derived(pathTo(POD, list, index, "env", entriesOf(env).length), "sink");
  if (!isData(spec.template) || isUnknown(spec.template)) return spec;
  // The text in place of an address has the `uri` in it, so that a secret `uri` makes a secret of the variable.
  const url = isUnknown(sink) ? UNKNOWN : `${ref ? "<address>" : ""}${uri}`;
  const { apiVersion, kind, name, namespace } = ref ?? {};
  const noted = isUnknown(sink) || isUnknown(ref) ? UNKNOWN : JSON.stringify({ apiVersion, kind, name, namespace });
  const annotated = overlay(spec, nested(["template", "metadata", "annotations", ANNOTATIONS.sink], noted));
  return withVariables(annotated, { K_SINK: url, ...(caCerts && { K_CA_CERTS: caCerts }) });
}

/** Sets the variables in every container, as a SinkBinding does. An undefined value removes its variable. */
export function withVariables(spec: Data, values: Record<string, string | undefined>): Data {
  const added = Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
  const inContainer = (container: unknown): unknown => {
    const env = at(container, "env") ?? [];
    if (!isData(container) || !Array.isArray(env)) return container;
    return {
      ...container,
      env: [...env.filter((entry) => !Object.hasOwn(values, String(at(entry, "name")))), ...added],
    };
  };
  const lists = CONTAINER_LISTS.flatMap((list) => {
    const containers = at(spec, "template", "spec", list);
    return Array.isArray(containers) ? [[list, containers.map(inContainer)]] : [];
  });
  return lists.length > 0 ? overlay(spec, nested(["template", "spec"], Object.fromEntries(lists))) : spec;
}

/** The entries of every container's `env` that have one of these names, each with its keys in the Service. */
function variablesNamed(spec: Data, names: string[]): { name: string; path: (string | number)[] }[] {
  return CONTAINER_LISTS.flatMap((list) =>
    entriesOf(at(spec, "template", "spec", list)).flatMap(({ env }, index) =>
      entriesOf(env).flatMap(({ name }, place) =>
        names.includes(String(name))
          ? { name: String(name), path: [...POD.split("."), list, index, "env", place] }
          : [],
      ),
    ),
  );
}

/** We look the address up ourselves, so none of Eventing's feature flags applies. */
const WITHOUT_FLAGS = { features: {} };

export function* checkSink({ sink }: ServiceSettings): Problems {
  if (!sink || isUnknown(sink)) return;
  const { ref, uri, caCerts, audience } = sink;
  const destination = { ref, uri, CACerts: caCerts };
  for (const found of checkDestination(
    destination,
    "spec.sink",
    new KnativeConfig("eventing", WITHOUT_FLAGS),
    "Service",
  ))
    yield { ...found, path: found.path.replace("spec.", "").replace("CACerts", "caCerts") };
  if (isSet(audience)) yield neverReady("sink.audience", "only a SinkBinding gives a pod an OIDC token", USE_BINDING);
}

export function movesOfSink(spec: Data): ArgMove[] {
  const ref = ownSinkOf(spec.template);
  const url = variableOf(spec.template, "K_SINK")?.value;
  if (!ref || !url || !URL.canParse(url)) return [];
  const { pathname, search } = new URL(url);
  // A Broker's or a sink's own address ends in its namespace and its name, and any other address has no path.
  const isOwnPath = pathname === "/" || (/Broker|Sink/.test(String(ref.kind)) && pathname.endsWith(`/${ref.name}`));
  const sink = ref.name ? { ref, uri: (isOwnPath ? search : pathname + search) || undefined } : { uri: url };
  const variables = variablesNamed(spec, ["K_SINK", "K_CA_CERTS"]).map(({ path }) => path);
  return [
    {
      from: [["spec", "template", "metadata", "annotations", ANNOTATIONS.sink], ...variables],
      args: { sink: tidy({ ...sink, caCerts: variableOf(spec.template, "K_CA_CERTS")?.value }) },
    },
  ];
}
