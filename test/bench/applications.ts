// A namespace of mixed applications, as manifests, as a cluster holds them, and as the preview of an edit of each.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { groupsOf } from "../../src/core/data";

export const NAMESPACE = "shop";

const SERVING = "serving.knative.dev/v1";
const EVENTING = "eventing.knative.dev/v1";
const SOURCES = "sources.knative.dev/v1";

const object = (apiVersion: string, kind: string, name: string, spec: object, metadata = {}): any => ({
  apiVersion,
  kind,
  metadata: { name, namespace: NAMESPACE, ...metadata },
  spec,
});

const refTo = ({ apiVersion, kind, metadata }: any) => ({ ref: { apiVersion, kind, name: metadata.name } });

function service(name: string, release: number) {
  const container = {
    image: `registry.example.com/${name}:${release}`,
    env: [
      { name: "LOG_LEVEL", value: "info" },
      { name: "API_TOKEN", value: `token-of-${name}` },
      { name: "DATABASE_URL", valueFrom: { secretKeyRef: { name: `${name}-database`, key: "url" } } },
    ],
    resources: { limits: { memory: "256Mi" } },
    readinessProbe: { httpGet: { path: "/healthz" } },
  };
  const metadata = { annotations: { "autoscaling.knative.dev/max-scale": "10" } };
  return object(SERVING, "Service", name, { template: { metadata, spec: { containers: [container] } } });
}

/** Ten applications: four Services, two of them with a domain, a Broker with three Triggers, and two sources. */
function team(team: string, release: number): any[] {
  const services = ["web", "api", "worker", "mailer"].map((name) => service(`${name}-${team}`, release));
  const domains = services
    .slice(0, 2)
    .map((each) => object(`${SERVING}beta1`, "DomainMapping", `${each.metadata.name}.example.com`, refTo(each)));
  const annotations = { "eventing.knative.dev/broker.class": "MTChannelBasedBroker" };
  const broker = object(EVENTING, "Broker", `events-${team}`, { delivery: { retry: 2 + release } }, { annotations });
  const triggers = services.slice(1).map((subscriber, index) =>
    object(EVENTING, "Trigger", `to-${subscriber.metadata.name}`, {
      broker: broker.metadata.name,
      filter: { attributes: { type: `order.v${release}` } },
      subscriber: refTo(subscriber),
      ...(index === 0 && { delivery: { retry: 9 } }),
    }),
  );
  const template = { spec: { containers: [{ name: "feed", image: `registry.example.com/feed:${release}` }] } };
  return [
    ...services,
    ...domains,
    broker,
    ...triggers,
    object(SOURCES, "PingSource", `nightly-${team}`, { schedule: `0 ${release} * * *`, sink: refTo(broker) }),
    object(SOURCES, "ContainerSource", `feed-${team}`, { template, sink: refTo(broker) }),
  ];
}

/** `count` is 1, or a multiple of ten. Another `release` edits every application. */
export function manifests(count: number, release = 1): any[] {
  if (count === 1) return [service("web", release)];
  return Array.from({ length: count / 10 }, (_, index) => team(String(index), release)).flat();
}

/** The same applications with every Trigger on the Broker `events-0`, so that one event goes to most Services. */
export function onOneBroker(objects: any[]): any[] {
  return objects.map((each) =>
    each.kind === "Trigger" ? { ...each, spec: { ...each.spec, broker: "events-0" } } : each,
  );
}

/** What `pulumi preview --json` prints for an edit of every application. */
export function previewOfEdits(count: number): object {
  const edited = manifests(count, 2);
  const urnOf = (type: string, name: string) => `urn:pulumi:prod::shop::${type}::${name}`;
  const steps = manifests(count).flatMap((before, index) => {
    const { apiVersion, kind, metadata } = before;
    if (kind === "DomainMapping") return [];
    const component = `knative-stack:index:Knative${kind}`;
    const parent = urnOf(component, metadata.name);
    return {
      op: "update",
      urn: urnOf(`${component}$kubernetes:${apiVersion}:${kind}`, `${metadata.name}-${kind.toLowerCase()}`),
      oldState: { parent, inputs: before },
      newState: { parent, inputs: edited[index] },
    };
  });
  return { steps, changeSummary: { update: steps.length } };
}

function ready({ metadata, ...rest }: any, status = {}) {
  const conditions = ["Ready", "SubscriberResolved"].map((type) => ({ type, status: "True" }));
  return {
    ...rest,
    metadata: { ...metadata, uid: `${rest.kind}-${metadata.name}`, generation: 1 },
    status: { observedGeneration: 1, conditions, ...status },
  };
}

/** Each object once it is ready, with what Knative's controllers make for it. */
function running(objects: any[]): any[] {
  const brokers = new Map(objects.filter(({ kind }) => kind === "Broker").map((each) => [each.metadata.name, each]));
  return objects.flatMap((each) => {
    const { apiVersion, kind, spec } = each;
    const { name } = each.metadata;
    const ownerReferences = [{ apiVersion, kind, name, uid: `${kind}-${name}`, controller: true }];
    if (kind === "Service") {
      const revisionName = `${name}-00001`;
      const status = {
        url: `http://${name}.${NAMESPACE}.example.com`,
        latestCreatedRevisionName: revisionName,
        latestReadyRevisionName: revisionName,
        traffic: [{ revisionName, percent: 100 }],
      };
      const revision = object(SERVING, "Revision", revisionName, spec.template.spec, { ownerReferences });
      const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: `${name}-database`, namespace: NAMESPACE } };
      return [ready(each, status), ready(revision), deployment(`${revisionName}-deployment`, []), secret];
    }
    if (kind === "Trigger") {
      const labels = { "eventing.knative.dev/broker": spec.broker, "eventing.knative.dev/trigger": name };
      const { delivery = brokers.get(spec.broker).spec.delivery } = spec;
      const metadata = { labels, ownerReferences };
      return [ready(each), ready(object("messaging.knative.dev/v1", "Subscription", name, { delivery }, metadata))];
    }
    return kind === "ContainerSource"
      ? [ready(each), deployment(`${name}-deployment`, ownerReferences)]
      : [ready(each)];
  });
}

function deployment(name: string, ownerReferences: object[]) {
  const template = { spec: { containers: [{ name: "main", image: "registry.example.com/any:1" }] } };
  const spec = { replicas: 1, selector: { matchLabels: { app: name } }, template };
  const pods = { replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
  return ready(object("apps/v1", "Deployment", name, spec, { ownerReferences }), pods);
}

/** The Deployments by which `status` knows that Knative runs. */
const INSTALL = { serving: ["activator", "controller"], eventing: ["eventing-controller"] };

const versionPath = (apiVersion: string) => `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}`;
const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;
const listPath = ({ apiVersion, kind }: any) => `${versionPath(apiVersion)}/namespaces/${NAMESPACE}/${pluralOf(kind)}`;

/** The answer to each request, by its path and its label selector. All are made ahead, so that the server takes no time. */
function answersFor(objects: any[]): Map<string, string> {
  const answers = new Map<string, string>();
  const answer = (path: string, body: object) => answers.set(path, JSON.stringify(body));
  const versions = groupsOf(objects, ({ apiVersion }) => apiVersion);
  answer("/version", { gitVersion: "v1.34.1" });
  answer("/apis", { groups: versions.map(([{ apiVersion }]) => ({ versions: [{ groupVersion: apiVersion }] })) });
  for (const ofVersion of versions) {
    const kinds = groupsOf(ofVersion, ({ kind }) => kind);
    const resources = kinds.map(([{ kind }]) => ({ kind, name: pluralOf(kind), namespaced: true }));
    answer(versionPath(ofVersion[0].apiVersion), { resources });
    for (const items of kinds) answer(listPath(items[0]), { items });
  }
  for (const each of objects) answer(`${listPath(each)}/${each.metadata.name}`, each);
  const labelled = objects.flatMap((each) =>
    Object.entries(each.metadata.labels ?? {}).map((label) => ({ path: `${listPath(each)}?${label.join("=")}`, each })),
  );
  for (const group of groupsOf(labelled, ({ path }) => path))
    answer(group[0].path, { items: group.map(({ each }) => each) });
  for (const [part, names] of Object.entries(INSTALL)) {
    const metadata = { namespace: `knative-${part}`, labels: { "app.kubernetes.io/name": `knative-${part}` } };
    const items = names.map((name) => ({ ...deployment(name, []), metadata: { name, ...metadata } }));
    answer(`/apis/apps/v1/namespaces/knative-${part}/deployments`, { items });
    answer(`/apis/apps/v1/deployments?metadata.name=${names[0]}`, { items: items.slice(0, 1) });
  }
  return answers;
}

/** Starts an API server on loopback, on which the applications run and are ready. Gives a kubeconfig for it. */
export async function serveApplications(objects: any[], onRequest?: (url: string) => void) {
  const answers = answersFor(running(objects));
  const server = createServer((request, response) => {
    onRequest?.(String(request.url));
    const { pathname, searchParams } = new URL(String(request.url), "http://127.0.0.1");
    const selectors = ["labelSelector", "fieldSelector"].flatMap((key) => searchParams.getAll(key));
    const body = answers.get([pathname, ...selectors].join("?"));
    response.writeHead(body ? 200 : 404).end(body ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return {
    "current-context": "bench",
    contexts: [{ name: "bench", context: { cluster: "bench" } }],
    clusters: [{ name: "bench", cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
  };
}
