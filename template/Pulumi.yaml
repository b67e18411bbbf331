name: ${PROJECT}
description: ${DESCRIPTION}
runtime:
  name: nodejs
  options:
    packagemanager: npm
template:
  description: Knative and a first Service
  config:
    loadBalancer:
      description: Does the cluster have load balancers? true in a cloud, false for kind on a laptop
      default: "false"
