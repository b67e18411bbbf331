# A kind cluster that forwards port 80 of your laptop to Knative's ingress: kind create cluster --config kind.yaml
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
  - role: control-plane
    extraPortMappings:
      - { listenAddress: 127.0.0.1, hostPort: 80, containerPort: 31080 }
