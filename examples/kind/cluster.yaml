# Forwards port 80 of your laptop to Kourier's node port.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
  - role: control-plane
    extraPortMappings:
      - { listenAddress: 127.0.0.1, hostPort: 80, containerPort: 31080 }
