// Forwards each Service's ports to its ready endpoints, and gives load balancers an address. This stands in for
// kube-proxy, which needs nftables or iptables: conda-forge has neither, and a machine may lack their kernel modules.
import { connect, createServer, type Server, type Socket } from "node:net";
import { type Api, idOf } from "../api";

export class Services {
  private readonly slices = new Map<string, any>();
  /** By the Service's uid, and then by port. */
  private readonly listeners = new Map<string, Map<number, Server>>();
  private readonly stops: (() => void)[];

  constructor(private readonly api: Api) {
    this.stops = [
      api.watch("Service", (type, service) => this.onService(type, service)),
      api.watch("EndpointSlice", (type, slice) =>
        type === "DELETED" ? this.slices.delete(idOf(slice)) : this.slices.set(idOf(slice), slice),
      ),
    ];
  }

  stop() {
    for (const stop of this.stops) stop();
    for (const servers of this.listeners.values()) for (const server of servers.values()) server.close();
  }

  private onService(type: string, service: any) {
    const { clusterIP = "None", ports = [] } = service.spec;
    const wanted: { name?: string; port: number }[] = type === "DELETED" || clusterIP === "None" ? [] : ports;
    const servers = this.listeners.get(service.metadata.uid) ?? new Map<number, Server>();
    this.listeners.set(service.metadata.uid, servers);
    for (const [port, server] of servers) {
      if (wanted.some((each) => each.port === port)) continue;
      server.close();
      servers.delete(port);
    }
    for (const { name = "", port } of wanted.filter(({ port }) => !servers.has(port))) {
      const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) =>
        this.forward(client, idOf(service), name),
      );
      servers.set(port, server.listen(port, clusterIP));
    }
    if (wanted.length > 0 && service.spec.type === "LoadBalancer" && !service.status.loadBalancer?.ingress)
      void this.api.setStatus("Service", idOf(service), { loadBalancer: { ingress: [{ ip: clusterIP }] } });
  }

  private forward(client: Socket, service: string, portName: string) {
    const endpoints = [...this.slices.values()]
      .filter(({ metadata }) => `${metadata.namespace}/${metadata.labels?.["kubernetes.io/service-name"]}` === service)
      .flatMap(({ ports, endpoints }) => {
        const port = ports?.find(({ name = "" }) => name === portName)?.port;
        const ready = (endpoints ?? []).filter(({ conditions }) => port && conditions?.ready !== false);
        return ready.map(({ addresses: [host] }) => ({ host, port }));
      });
    const endpoint = endpoints[Math.floor(Math.random() * endpoints.length)];
    client.on("error", () => undefined);
    if (!endpoint) return void client.resetAndDestroy();
    const upstream = connect({ ...endpoint, allowHalfOpen: true, noDelay: true }).on("error", () => client.destroy());
    client.on("close", () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  }
}
