// Needs the Gateway API's CRDs on the cluster, and an implementation with a GatewayClass.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

const config = new pulumi.Config();
const className = config.require("gatewayClass");
const namespace = new k8s.core.v1.Namespace("gateways", { metadata: { name: "gateways" } }).metadata.name;

// Knative puts each route into its Service's namespace, so the Gateways must take routes from all.
const listener = { name: "http", port: 80, protocol: "HTTP", allowedRoutes: { namespaces: { from: "All" } } };

function gateway(name: string, annotations?: Record<string, string>): k8s.apiextensions.CustomResource {
  return new k8s.apiextensions.CustomResource(name, {
    apiVersion: "gateway.networking.k8s.io/v1",
    kind: "Gateway",
    metadata: { name, namespace, annotations },
    spec: { gatewayClassName: className, listeners: [listener] },
  });
}

const external = gateway("external");
// This one must not get a public address. Istio goes by this annotation, and other implementations have their own way.
const local = gateway("local", { "networking.istio.io/service-type": "ClusterIP" });

const knative = new KnativeStack(
  "knative",
  {
    version: "1.23",
    serving: {
      ingress: "gateway-api",
      domain: config.require("domain"),
      gatewayApi: {
        externalGateway: { name: external.metadata.name, namespace, className },
        localGateway: { name: local.metadata.name, namespace, className },
      },
    },
  },
  { dependsOn: [external, local] },
);

export const { ingressIp, ingressHostname } = knative;
