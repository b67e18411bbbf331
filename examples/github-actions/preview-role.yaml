# What `pulumi preview` of a KnativeStack and its applications reads. It allows no write, and no access to Secrets.
# Bind it to the identity that previews, with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: knative-stack-preview
rules:
  # What is installed, and at which version.
  - apiGroups: [operator.knative.dev]
    resources: [knativeservings, knativeeventings]
    verbs: [get, list]

  # Whose the namespaces and the Operator's objects are, and the address of the ingress.
  - apiGroups: [""]
    resources: [namespaces, configmaps, serviceaccounts, services]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways]
    verbs: [get]

  # Whether the issuers that TLS names exist, and can do the job.
  - apiGroups: [cert-manager.io]
    resources: [clusterissuers, certificates]
    verbs: [get]
  # Which CA Eventing must trust. A request holds no key.
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests]
    verbs: [list]

  # Whether a PriorityClass exists, and whether a workload has a disruption budget of yours.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list]

  # How far the workloads have rolled out, and why one is stuck.
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]

  # The objects that turning off a component or a source would strand.
  - apiGroups: [serving.knative.dev]
    resources: [services, routes, configurations, domainmappings]
    verbs: [list]
  - apiGroups: [eventing.knative.dev]
    resources: [brokers, triggers, kafkasinks, eventtransforms, eventpolicies, requestreplies]
    verbs: [list]
  # Each channel, source, binding, flow and sink brings a kind of its own.
  - apiGroups: [messaging.knative.dev, sources.knative.dev, bindings.knative.dev, flows.knative.dev, sinks.knative.dev]
    resources: ["*"]
    verbs: [list]

  # Whether a revision that gets traffic exists, and what it needs.
  - apiGroups: [serving.knative.dev]
    resources: [revisions]
    verbs: [get]

  # Whose the applications' objects are, and their addresses. `npm run reference` writes the rest.
  - apiGroups: [serving.knative.dev]
    resources: ["*"]
    verbs: [get]
  - apiGroups: [networking.internal.knative.dev]
    resources: [clusterdomainclaims]
    verbs: [get]
  - apiGroups: [eventing.knative.dev]
    resources: ["*"]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get]
  - apiGroups: [messaging.knative.dev]
    resources: ["*"]
    verbs: [get]
  - apiGroups: [flows.knative.dev]
    resources: ["*"]
    verbs: [get]
  - apiGroups: [sources.knative.dev]
    resources: ["*"]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [get]
  - apiGroups: [sinks.knative.dev]
    resources: ["*"]
    verbs: [get]
