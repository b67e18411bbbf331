// The platform team's stack: Knative, which a cluster has only once, and a namespace for the shop's team.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

const config = new pulumi.Config();
const loadBalancer = config.getBoolean("loadBalancer") ?? false;

const knative = new KnativeStack("knative", {
  version: "1.23",
  serving: {
    domain: config.get("domain") ?? (loadBalancer ? "example.com" : "127.0.0.1.sslip.io"),
    kourier: loadBalancer ? {} : { serviceType: "NodePort", httpNodePort: 31080 },
  },
  // The shop's canary is judged by the request counts that this turns on. No Prometheus needs to run.
  observability: { metrics: { protocol: "prometheus" } },
});

// With dependsOn, a destroy removes the namespace while Knative can still clean up the objects in it.
const shop = new k8s.core.v1.Namespace("shop", { metadata: { name: "shop" } }, { dependsOn: [knative] });

// The application stack reads these two.
export const namespace = shop.metadata.name;
export const address = knative.ingressIp.apply((ip) => ip ?? (loadBalancer ? knative.ingressHostname : "127.0.0.1"));
