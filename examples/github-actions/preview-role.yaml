# What `pulumi preview` of a KnativeStack and its applications reads. `knative-stack role` prints it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: knative-stack-preview
rules:
  # What is installed, and at which version.
  - apiGroups: [operator.knative.dev]
    resources: [knativeservings, knativeeventings]
    verbs: [get, list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [get]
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
  # Whether the issuers that TLS names can do the job, and which CA Eventing must trust. A request holds no key.
  - apiGroups: [cert-manager.io]
    resources: [clusterissuers, certificates]
    verbs: [get]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests]
    verbs: [list]
  # Whether a PriorityClass, a RuntimeClass or a PersistentVolumeClaim exists, and whether a workload has a disruption budget of yours.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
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
  # The applications: whose they are, their addresses, and which of them a change of the install or a deletion would strand.
  - apiGroups:
      [
        serving.knative.dev,
        eventing.knative.dev,
        messaging.knative.dev,
        flows.knative.dev,
        sources.knative.dev,
        sinks.knative.dev,
        bindings.knative.dev,
      ]
    resources: ["*"]
    verbs: [get, list]
  # Whether an edit has reached the objects that do the work.
  - apiGroups: [internal.kafka.eventing.knative.dev]
    resources: [consumergroups, consumers]
    verbs: [get, list]
  # The objects that applications bring along.
  - apiGroups: [networking.internal.knative.dev]
    resources: [clusterdomainclaims]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [get]
