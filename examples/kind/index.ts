// First: kind create cluster --config cluster.yaml
import { KnativeStack } from "knative-stack";

// A Knative Service then answers at http://<name>.<namespace>.127.0.0.1.sslip.io
new KnativeStack("knative", {
  version: "1.23",
  serving: {
    domain: "127.0.0.1.sslip.io",
    kourier: { serviceType: "NodePort", httpNodePort: 31080 },
  },
});
