import * as pulumi from "@pulumi/pulumi";
import { KnativeService, KnativeStack } from "knative-stack";

const config = new pulumi.Config();
const loadBalancer = config.getBoolean("loadBalancer") ?? false;

const knative = new KnativeStack("knative", {
  version: "1.23",
  serving: {
    // Every name under 127.0.0.1.sslip.io resolves to your own machine.
    domain: config.get("domain") ?? (loadBalancer ? "example.com" : "127.0.0.1.sslip.io"),
    // Without a load balancer, requests come in at the node port that kind.yaml forwards port 80 to.
    kourier: loadBalancer ? {} : { serviceType: "NodePort", httpNodePort: 31080 },
  },
  // A canary with steps is judged by the request counts that this turns on. No Prometheus needs to run.
  observability: { metrics: { protocol: "prometheus" } },
});

const hello = new KnativeService(
  "hello",
  {
    image: "ghcr.io/knative/helloworld-go:latest",
    env: [{ name: "TARGET", value: "World" }],
    smokeTests: [{ path: "/", contains: "Hello" }],
  },
  { dependsOn: [knative] },
);

export const url = hello.url;
// Where the ingress takes requests, and a command that calls the Service there with no DNS record.
export const address = knative.ingressIp.apply((ip) => ip ?? (loadBalancer ? knative.ingressHostname : "127.0.0.1"));
export const curl = pulumi.interpolate`curl --connect-to ::${address}: ${url}`;
