// The shop team's stack. Public sample images stand in for the shop's own, which the config can name.
import * as pulumi from "@pulumi/pulumi";
import { KnativeBroker, KnativeJobSink, KnativePingSource, KnativeService, KnativeTrigger } from "knative-stack";

/** Logs each event that it gets. */
const EVENT_DISPLAY = "gcr.io/knative-releases/knative.dev/eventing/cmd/event_display";

const config = new pulumi.Config();
const domain = config.get("domain") ?? "shop.example.com";

// The platform's stack of the same name: dev for dev, and production for production.
const platform = new pulumi.StackReference(`${pulumi.getOrganization()}/shop-platform/${pulumi.getStack()}`);
const namespace = platform.requireOutput("namespace");

// The Broker tries each delivery three more times, and then hands the event to the dead-letter sink.
const deadLetters = new KnativeService("dead-letters", {
  namespace,
  image: EVENT_DISPLAY,
  visibility: "cluster-local",
  // A pod that scales to zero takes its log with it.
  scale: { min: 1 },
});
const broker = new KnativeBroker("events", {
  namespace,
  delivery: { retry: 3, backoffPolicy: "exponential", backoffDelay: "PT0.2S", deadLetter: deadLetters },
});

// The storefront. It is public, and finds the Broker's address in the variable K_SINK.
const web = new KnativeService("web", {
  namespace,
  image: config.get("webImage") ?? "ghcr.io/knative/helloworld-go:latest",
  env: [
    { name: "TARGET", value: config.get("greeting") ?? "shopper" },
    // A secret value goes into a Kubernetes Secret that belongs to the revision.
    { name: "SESSION_KEY", value: config.requireSecret("sessionKey") },
  ],
  domains: [domain],
  sink: broker,
  scale: { min: 1, max: 10 },
  // A new revision must pass these before it gets a request, and then gets the traffic step by step.
  smokeTests: [{ path: "/", status: 200, contains: "Hello" }],
  canary: { steps: [10, 25, 50], stepSeconds: config.getNumber("stepSeconds") ?? 30 },
});

// The back office. Only the cluster can call it.
const orders = new KnativeService("orders", {
  namespace,
  image: config.get("ordersImage") ?? EVENT_DISPLAY,
  visibility: "cluster-local",
  scale: { min: 1, max: 5 },
  smokeTests: [{ path: "/healthz" }],
});

new KnativeTrigger("orders", { broker, filters: [{ prefix: { type: "order." } }], subscriber: orders });
// The sample image of web cannot handle an event, so this Trigger shows the dead-letter sink at work.
new KnativeTrigger("stock", { broker, filters: [{ exact: { type: "stock.changed" } }], subscriber: web });

// Each event starts a Kubernetes Job, which finds the event in a file. The sample Job prints that file and ends.
const reportImage = config.get("reportImage");
const report = new KnativeJobSink("report", {
  namespace,
  image: reportImage ?? "busybox:1.37",
  command: reportImage ? undefined : ["cat", "/etc/jobsink-event/event"],
});
new KnativePingSource("nightly", {
  namespace,
  schedule: config.get("reportSchedule") ?? "0 3 * * *",
  contentType: "application/json",
  data: JSON.stringify({ report: "sales" }),
  sink: report,
});

export const url = `http://${domain}`;
export const address = platform.getOutput("address");
export const revision = web.revision;
