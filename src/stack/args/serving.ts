import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { ServingSections, ServingWorkloads } from "./completions";
import type { ComponentArgs } from "./part";

/** The network layer that carries requests to Knative Services. */
export const Ingress = {
  /** Knative's own small ingress, which is installed for you. */
  Kourier: "kourier",
  /** An Istio that is on the cluster already. */
  Istio: "istio",
  /** A Contour that is on the cluster already. */
  Contour: "contour",
  /** An implementation of the Gateway API that is on the cluster already. */
  GatewayApi: "gateway-api",
  /** An ingress that you install yourself, and name in `ingressClass`. */
  External: "external",
} as const;
export type Ingress = (typeof Ingress)[keyof typeof Ingress];

/** The type of Kourier's public Service. */
export const ServiceType = { LoadBalancer: "LoadBalancer", NodePort: "NodePort", ClusterIP: "ClusterIP" } as const;
export type ServiceType = (typeof ServiceType)[keyof typeof ServiceType];

/** Which nodes take a load balancer's traffic. */
export const ExternalTrafficPolicy = { Cluster: "Cluster", Local: "Local" } as const;
export type ExternalTrafficPolicy = (typeof ExternalTrafficPolicy)[keyof typeof ExternalTrafficPolicy];

/** How Kourier's gateway is reached from outside the cluster. */
export interface KourierArgs {
  /** The type of the `kourier` Service. Default: `"LoadBalancer"`. */
  readonly serviceType?: pulumi.Input<ServiceType>;
  /**
   * The IP address to ask the load balancer for. Needs the `serviceType` `LoadBalancer`. Left out, the load balancer
   * chooses.
   */
  readonly loadBalancerIp?: pulumi.Input<string>;
  /** The node port for HTTP. Needs the `serviceType` `NodePort`. Left out, Kubernetes chooses. */
  readonly httpNodePort?: pulumi.Input<number>;
  /** The node port for HTTPS. Needs the `serviceType` `NodePort`. Left out, Kubernetes chooses. */
  readonly httpsNodePort?: pulumi.Input<number>;
  /**
   * With `Local`, only the nodes that run Kourier's gateway take traffic, and the gateway sees each client's own
   * address. Needs the `serviceType` `LoadBalancer` or `NodePort`. Default: `"Cluster"`.
   */
  readonly externalTrafficPolicy?: pulumi.Input<ExternalTrafficPolicy>;
  /**
   * The only networks that the load balancer lets in, such as `["203.0.113.0/24"]`. Needs the `serviceType`
   * `LoadBalancer`. Left out, it lets in everyone. In a first install, the Operator creates the Service without these
   * ranges, and they follow within seconds.
   */
  readonly loadBalancerSourceRanges?: pulumi.Input<pulumi.Input<string>[]>;
}

/** A Gateway of your own, which Knative attaches its routes to. */
export interface GatewayArgs {
  /** The Gateway's name. Required. */
  readonly name?: pulumi.Input<string>;
  /** The Gateway's namespace. Required. */
  readonly namespace?: pulumi.Input<string>;
  /** The name of its GatewayClass. Required. */
  readonly className?: pulumi.Input<string>;
  /**
   * The Service in front of the gateway's pods: its name in the Gateway's namespace, or `namespace/name`. Default: none, so that
   * Knative uses the address in the Gateway's status.
   */
  readonly service?: pulumi.Input<string>;
}

/**
 * The Gateways that Knative uses. You run both yourself. The update warns of a Gateway that is missing or has no
 * address.
 */
export interface GatewayApiArgs {
  /** The Gateway for traffic from outside the cluster. Default: `istio-system/knative-gateway`. */
  readonly externalGateway?: GatewayArgs;
  /** The Gateway for traffic inside the cluster. Default: `istio-system/knative-local-gateway`. */
  readonly localGateway?: GatewayArgs;
}

/** One of the two Istio Gateways that Knative routes through. */
export interface IstioGatewayArgs {
  /** The name of a Gateway of your own. Default: "knative-ingress-gateway" or "knative-local-gateway", which Knative creates. */
  readonly name?: pulumi.Input<string>;
  /** The namespace of a Gateway of your own. Default: Serving's namespace. */
  readonly namespace?: pulumi.Input<string>;
  /**
   * The Service in front of the gateway's pods: its name in Istio's namespace, or its full host name. Default:
   * "istio-ingressgateway" or "knative-local-gateway".
   */
  readonly service?: pulumi.Input<string>;
  /** The labels of the gateway's pods. Default: `istio: ingressgateway`; for the local gateway, the external gateway's selector. */
  readonly selector?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * Replaces the `servers` of the Gateway that Knative creates, in Istio's own format. Left out, the Gateway keeps the
   * servers that Knative ships.
   */
  readonly servers?: pulumi.Input<any[]>;
}

/** Where Istio runs, and which of its gateways Knative uses. */
export interface IstioArgs {
  /** The namespace of Istio's gateway pods and their Services. Default: `"istio-system"`. */
  readonly namespace?: pulumi.Input<string>;
  /** The gateway for traffic from outside the cluster. */
  readonly externalGateway?: IstioGatewayArgs;
  /** The gateway for traffic inside the cluster. */
  readonly localGateway?: IstioGatewayArgs;
}

/** HTTPS for public addresses. Set `issuer` or `secret`. */
export interface ExternalTlsArgs {
  /** The cert-manager ClusterIssuer that signs a certificate for each Knative Service. */
  readonly issuer?: pulumi.Input<string>;
  /**
   * An existing TLS Secret with one certificate for every address. For Kourier and Contour: its name in
   * Serving's namespace, or `namespace/name`. For Istio: its name in Istio's namespace.
   */
  readonly secret?: pulumi.Input<string>;
  /** Whether plain HTTP is answered with a redirect to HTTPS. Default: `false`. */
  readonly redirectHttp?: pulumi.Input<boolean>;
  /**
   * The namespaces that get one wildcard certificate each; `{}` for all. Needs an `issuer` that solves
   * DNS-01 challenges.
   */
  readonly wildcardNamespaceSelector?: pulumi.Input<k8s.types.input.meta.v1.LabelSelector>;
}

/** TLS inside the cluster. */
export interface InternalTlsArgs {
  /**
   * The cert-manager ClusterIssuer that signs the certificates. An ACME issuer cannot sign them, and for
   * `systemInternal` neither can a plain `selfSigned` issuer. Default: `knative-selfsigned-issuer`. If that does not
   * exist, it is created, with a CA of its own.
   */
  readonly issuer?: pulumi.Input<string>;
}

/**
 * Encryption. Each kind is off unless you set it. A change restarts those of Knative's pods that read the setting only
 * at start.
 */
export interface TlsArgs {
  /** Turns on HTTPS for public addresses. */
  readonly external?: ExternalTlsArgs;
  /**
   * Turns on HTTPS for `*.svc.cluster.local` addresses, for which `{}` is enough. Needs cert-manager, and Kourier,
   * Istio or Contour.
   */
  readonly clusterLocal?: InternalTlsArgs;
  /**
   * Turns on TLS between the ingress, the activator and your pods, for which `{}` is enough. Needs cert-manager, and
   * Kourier or Contour.
   *
   * Turning it on or off makes requests fail until those pods have restarted. So where Services run, the change is
   * refused until you waive `tls-gap`.
   */
  readonly systemInternal?: InternalTlsArgs;
}

/** The object in Serving's namespace that holds a registry's CA certificates. Set either `configMap` or `secret`. */
export interface RegistryCaArgs {
  /** The name of a ConfigMap. */
  readonly configMap?: pulumi.Input<string>;
  /** The name of a Secret. */
  readonly secret?: pulumi.Input<string>;
}

/** Knative Serving: request-driven services that scale to zero. */
export interface ServingArgs extends ComponentArgs<ServingSections, ServingWorkloads> {
  /**
   * The network layer that carries requests to your Services. Kourier is installed for you. Istio, Contour or an
   * implementation of the Gateway API must be on the cluster already, and `external` installs nothing. Default:
   * `"kourier"`.
   *
   * On a change, the new ingress runs before the old ingress goes, but the public address changes. So where Services
   * run, the change is refused until you waive `address-change`.
   */
  readonly ingress?: Ingress;
  /**
   * The ingress class of an ingress that you run yourself. It is required with `ingress: "external"`. Default: the
   * class of `ingress`.
   */
  readonly ingressClass?: pulumi.Input<string>;
  /**
   * Settings for `ingress: "kourier"`.
   *
   * @example
   * kourier: { serviceType: "NodePort", httpNodePort: 31080 }
   */
  readonly kourier?: KourierArgs;
  /** Settings for `ingress: "istio"`. */
  readonly istio?: IstioArgs;
  /**
   * Settings for `ingress: "gateway-api"`.
   *
   * @example
   * gatewayApi: { externalGateway: { name: "public", namespace: "gateways", className: "istio" } }
   */
  readonly gatewayApi?: GatewayApiArgs;
  /**
   * The suffix of your Services' public host names, such as `apps.example.com`. With a domain, `up` waits up to five
   * minutes for the load balancer's address. Left out, Knative Services are reachable only inside the cluster. A change
   * gives each public Service a new URL.
   */
  readonly domain?: pulumi.Input<string>;
  /** The Go template of a Knative Service's host name. Default: `"{{.Name}}.{{.Namespace}}.{{.Domain}}"`. */
  readonly domainTemplate?: pulumi.Input<string>;
  /**
   * The CAs that Serving trusts when it resolves image tags at a private registry. Left out, it trusts only the public
   * CAs.
   */
  readonly registryCa?: RegistryCaArgs;
  /**
   * HTTPS for public and for cluster-local addresses, and TLS between Knative's own pods. Left out, all three are off.
   *
   * @example
   * tls: { external: { issuer: "letsencrypt", redirectHttp: true }, systemInternal: {} }
   */
  readonly tls?: TlsArgs;
}
