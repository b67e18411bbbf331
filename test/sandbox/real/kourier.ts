// NOT Kourier, which needs Envoy. This stand-in marks Kourier's KIngresses ready and routes as they say, over TLS
// where net-kourier would. It has no certificate of its own, sets no finalizer and probes nothing.
import * as http from "node:http";
import * as https from "node:https";
import { createSecureContext, type SecureContext } from "node:tls";
import { type Api, idOf, timestamp } from "../api";
import { start } from "../processes";
import { NODE_IP, type PodNetwork } from "./network";

const CLASS = "kourier.ingress.networking.knative.dev";
const NETWORKING = "networking.internal.knative.dev/v1alpha1";
const INGRESSES = `/apis/${NETWORKING}/ingresses`;

/** The ports of the gateway's pod, and whether each is the public one. */
const GATEWAY_PORTS = { 8080: true, 8081: false, 8443: true, 8444: false };
const HTTPS_PORTS = ["8443", "8444"];

/** Runs in the gateway's network namespace, and passes each of its ports on to the same port of the node. */
const RELAY = `
  const net = require("node:net");
  for (const port of ${JSON.stringify(Object.keys(GATEWAY_PORTS).map(Number))})
    net.createServer((client) => require("node:stream").pipeline(client, net.connect(port, "${NODE_IP}"), client, () => {}))
      .listen(port, () => console.log("listening"));`;

export class KourierStandIn {
  private readonly ingresses = new Map<string, any>();
  /** Serving's namespace, once a gateway has started. */
  private home: string | undefined;
  private readonly stops: (() => unknown)[] = [];

  constructor(private readonly api: Api) {}

  /** Makes a pod of the gateway answer on its ports. Any other pod is left alone. */
  async attach({ metadata }: any, network: PodNetwork) {
    if (metadata.labels?.app !== "3scale-kourier-gateway") return;
    if (!this.home) this.start();
    this.home = metadata.namespace;
    await new Promise((onOutput) => {
      const relay = start("nsenter", ["--net", "--target", network.pid, process.execPath, "-e", RELAY], { onOutput });
      this.stops.push(relay.stop);
    });
  }

  async stop() {
    await Promise.all(this.stops.map((stop) => stop()));
  }

  private start() {
    for (const [port, external] of Object.entries(GATEWAY_PORTS)) {
      const route: http.RequestListener = (request, response) => void this.route(external, request, response);
      const SNICallback = (host, done) => void this.certificateFor(host).then((context) => done(null, context), done);
      const server = HTTPS_PORTS.includes(port) ? https.createServer({ SNICallback }, route) : http.createServer(route);
      server.listen(Number(port), NODE_IP);
      this.stops.push(() => server.close().closeAllConnections());
    }
    this.stops.push(this.api.watchPath(INGRESSES, (type, ingress) => this.onIngress(type, ingress)));
  }

  private onIngress(type: string, ingress: any) {
    const { metadata, status } = ingress;
    if (type === "DELETED" || metadata.annotations?.["networking.knative.dev/ingress.class"] !== CLASS)
      return void this.ingresses.delete(idOf(ingress));
    this.ingresses.set(idOf(ingress), ingress);
    if (status?.observedGeneration === metadata.generation) return;
    const balancer = (name: string) => ({ ingress: [{ domainInternal: `${name}.${this.home}.svc.cluster.local` }] });
    const conditions = ["LoadBalancerReady", "NetworkConfigured", "Ready"];
    const ready = {
      observedGeneration: metadata.generation,
      conditions: conditions.map((name) => ({ type: name, status: "True", lastTransitionTime: timestamp() })),
      publicLoadBalancer: balancer("kourier"),
      privateLoadBalancer: balancer("kourier-internal"),
    };
    void this.api.setStatusAt(`/apis/${NETWORKING}/namespaces/${metadata.namespace}/ingresses/${metadata.name}`, ready);
  }

  private async route(external: boolean, request: http.IncomingMessage, response: http.ServerResponse) {
    const host = request.headers.host?.replace(/:\d+$/, "");
    const rule = [...this.ingresses.values()]
      .flatMap(({ spec }) => spec.rules.map((each) => ({ ...each, httpOption: spec.httpOption })))
      .find(({ hosts, visibility }) => hosts.includes(host) && (!external || visibility === "ExternalIP"));
    if (!rule) return void response.writeHead(404).end();
    if (external && rule.httpOption === "Redirected" && !("encrypted" in request.socket))
      return void response.writeHead(301, { location: `https://${host}${request.url}` }).end();
    // The paths before the last are those of tags and certificate challenges.
    const { splits, appendHeaders, rewriteHost } = rule.http.paths.at(-1);
    let dice = 100 * Math.random();
    const split = splits.find(({ percent = 100 }) => (dice -= percent) < 0);
    const tls = rewriteHost ? undefined : await this.upstreamTls(split.serviceNamespace);
    const options = {
      ...tls,
      host: `${split.serviceName}.${split.serviceNamespace}.svc.cluster.local`,
      port: split.servicePort,
      method: request.method,
      path: request.url,
      headers: { ...request.headers, ...appendHeaders, ...split.appendHeaders, host: rewriteHost ?? host },
      agent: false,
    };
    const upstream = (tls ? https : http).request(options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    upstream.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(503).end()));
    request.pipe(upstream);
  }

  private async certificateFor(host: string): Promise<SecureContext> {
    const { secretNamespace, secretName } = [...this.ingresses.values()]
      .flatMap(({ spec }) => spec.tls ?? [])
      .find(({ hosts }) => hosts.includes(host));
    const { data } = await this.api.get("Secret", `${secretNamespace}/${secretName}`);
    return createSecureContext({ cert: atob(data["tls.crt"]), key: atob(data["tls.key"]) });
  }

  /** As net-kourier does, it goes by the setting and not by the route's port, and accepts two names. */
  private async upstreamTls(namespace: string): Promise<https.RequestOptions | undefined> {
    const read = async (kind: string, name: string) => (await this.api.get(kind, `${this.home}/${name}`))?.data ?? {};
    if (!/^enabled$/i.test((await read("ConfigMap", "config-network"))["system-internal-tls"] ?? "")) return undefined;
    const names = ["DNS:kn-routing", `DNS:kn-user-${namespace}`];
    return {
      ca: atob((await read("Secret", "routing-serving-certs"))["ca.crt"] ?? ""),
      checkServerIdentity: (_, { subjectaltname = "" }) =>
        subjectaltname.split(", ").some((name) => names.includes(name)) ? undefined : new Error("wrong name"),
    };
  }
}
