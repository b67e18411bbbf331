// First: kind create cluster --config cluster.yaml
import { KnativeService, KnativeStack } from "knative-stack";

const knative = new KnativeStack("knative", {
  version: "1.23",
  serving: {
    domain: "127.0.0.1.sslip.io",
    kourier: { serviceType: "NodePort", httpNodePort: 31080 },
  },
});

const hello = new KnativeService("hello", { image: "ghcr.io/knative/helloworld-go:latest" }, { dependsOn: [knative] });

// http://hello.default.127.0.0.1.sslip.io
export const url = hello.url;
