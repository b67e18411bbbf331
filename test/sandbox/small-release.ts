import { createHash } from "node:crypto";
import { dump } from "js-yaml";

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** A small release with one object of each shape that installing has to handle. */
export function releaseYaml(version = "1.23.0"): string {
  const namespace = "knative-operator";
  const rbac = "rbac.authorization.k8s.io/v1";
  const deployment = (name) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels: { "app.kubernetes.io/version": version } },
    spec: {
      template: {
        spec: {
          containers: [
            {
              name,
              image: `gcr.io/test/${name}@sha256:${sha256(name)}`,
              env: [{ name: "KUBERNETES_MIN_VERSION", value: "" }],
            },
          ],
        },
      },
    },
  });
  const objects = [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "config-logging", namespace },
      data: { _example: "words" },
    },
    { apiVersion: rbac, kind: "ClusterRole", metadata: { name: "gathered" }, aggregationRule: {}, rules: [] },
    {
      apiVersion: rbac,
      kind: "ClusterRoleBinding",
      metadata: { name: "bound" },
      roleRef: {},
      subjects: [{ namespace }, { namespace: "kube-system" }],
    },
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "things.example.test" },
      spec: { conversion: { webhook: { clientConfig: { service: { namespace } } } } },
    },
    { apiVersion: "example.test/v1", kind: "Thing", metadata: { name: "added-later", namespace } },
    deployment("operator-webhook"),
    deployment("knative-operator"),
  ];
  return objects.map((object) => dump(object)).join("---\n");
}
