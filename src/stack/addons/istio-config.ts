// How net-istio reads config-istio.
import {
  isServiceHost,
  type LabelSelector,
  SELECTOR_SHAPE,
  selectorFlaw,
  serviceHost,
} from "../../catalog/config/kubernetes";
import { type Flaw, key, refused, type Sections, UNSET } from "../../catalog/config/section";
import { fields, listOf, yaml } from "../../catalog/config/yaml";

export const GATEWAY_KEY = /^(local-)?gateway\./;

interface Gateway {
  name?: string;
  namespace?: string;
  service?: string;
  labelSelector?: LabelSelector;
}

function gatewayFlaw({ name, namespace, service, labelSelector }: Gateway = {}): Flaw | undefined {
  if (!name || !namespace || !service) return refused("each gateway needs a name, a namespace and a service");
  return isServiceHost(service)
    ? selectorFlaw(labelSelector)
    : refused("a gateway's service must be a host name, with no port");
}

const gateways = yaml<(Gateway | undefined)[] | undefined>(
  "a list of gateways, each with a name, a namespace and a service",
  listOf(fields({ name: "text", namespace: "text", service: "text", labelSelector: SELECTOR_SHAPE })),
  (list = []) =>
    list.length > 0 && list.filter((gateway) => !gateway?.labelSelector).length !== 1
      ? refused("exactly one gateway must have no labelSelector")
      : list.map(gatewayFlaw).find(Boolean),
);

export const ISTIO_SECTIONS: Sections = {
  istio: {
    about: "The Istio Gateways that routes use. For one of each, use `serving.istio`.",
    keys: {
      "external-gateways": key(
        gateways,
        UNSET,
        "The gateways for traffic from outside. Left out, it is knative-ingress-gateway.",
      ),
      "local-gateways": key(
        gateways,
        UNSET,
        "The gateways for traffic inside the cluster. Left out, it is knative-local-gateway.",
      ),
    },
    patterns: [[GATEWAY_KEY, key(serviceHost, UNSET, "The Service of the gateway that the key names.")]],
  },
};
