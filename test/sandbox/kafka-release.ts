// Stands in for the releases of Kafka's data planes: the names that the real files have, and no program.
import { dump } from "js-yaml";
import { sha256 } from "./small-release";

const PLANES = ["broker", "channel", "sink"];

function dataPlaneYaml(plane: string, version: string): string {
  const metadata = (name: string) => ({
    name,
    namespace: "knative-eventing",
    labels: { "app.kubernetes.io/version": version },
  });
  const account = `knative-kafka-${plane}-data-plane`;
  const workload = (kind: string, program: string) => {
    const name = `kafka-${plane}-${program}`;
    const image = `gcr.io/knative-releases/kafka-${program}@sha256:${sha256(program + version)}`;
    const securityContext = {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      seccompProfile: { type: "RuntimeDefault" },
    };
    const pod = {
      serviceAccountName: account,
      // The release has this in place of the `runAsNonRoot` of its source, from which the catalog is made.
      securityContext: { runAsUser: 1001 },
      containers: [{ name, image, securityContext }],
    };
    const template = { metadata: { labels: { app: name } }, spec: pod };
    return {
      apiVersion: "apps/v1",
      kind,
      metadata: metadata(name),
      spec: { selector: { matchLabels: { app: name } }, template },
    };
  };
  const objects = [
    { apiVersion: "v1", kind: "ConfigMap", metadata: metadata(`config-kafka-${plane}-data-plane`) },
    { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: account } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(account) },
    ...(plane === "sink" ? [] : [workload("StatefulSet", "dispatcher")]),
    workload("Deployment", "receiver"),
  ];
  return objects.map((object) => dump(object)).join("---\n");
}

/** The file at a path such as `/knative-v1.23.0/eventing-kafka-sink.yaml`, for any version. */
export function kafkaReleaseFile(path: string): string | undefined {
  const [, version, name] = /^\/knative-v([\d.]+)\/(.+)$/.exec(path) ?? [];
  const files = new Map(PLANES.map((plane) => [`eventing-kafka-${plane}.yaml`, dataPlaneYaml(plane, version)]));
  return name === "checksums.txt"
    ? [...files].map(([file, text]) => `${sha256(text)}  ${file}\n`).join("")
    : files.get(name);
}
