import { KnativeStack } from "knative-stack";

const knative = new KnativeStack("knative", {
  version: "1.23",
  serving: {
    domain: "apps.example.com",
    ingress: "istio",
    // As Istio's gateway chart names things. Leave `istio` out for istioctl's istio-system and istio-ingressgateway.
    istio: {
      namespace: "istio-ingress",
      externalGateway: { service: "istio-ingress", selector: { istio: "ingress" } },
    },
  },
});

export const ingressIp = knative.ingressIp;
