import type { Sections } from "../../catalog/config/section";
import type { Part } from "../../catalog/types";
import type { FieldType } from "../../core/conform";
import type { Data } from "../../core/data";
import type { ObjectRef, Patch } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import type { Problem, Problems } from "../../core/problems";
import type { PartSettings } from "../args/shape";
import type { DataPlaneFile } from "../model/manifests";
import type { Move } from "../model/moves";
import type { Config, Spec } from "../model/spec";
import type { StartSetting } from "../model/start-settings";
import type { Target } from "../model/target";

/** All that is known of one ingress, source or data plane, beside its args and its entry in the catalog. */
export interface Addon {
  title: string;
  /** The spec for its args. It is called only while the add-on is on, as are the next five. */
  render?(target: Target): Spec;
  /** The settings that it needs and that the user's own config may replace. */
  defaults?(target: Target): Spec;
  /** The fields of its objects that the spec has no place for. An empty one takes back what an earlier update wrote. */
  patches?(target: Target): Patch[];
  check?(target: Target, spec: Spec): Problems;
  prerequisites?(target: Target, spec: Spec): Prerequisite[];
  /** For `import`: the inverse of `render`. */
  fromSpec?(spec: Spec, target: Target): Move[];
  /** For `import`: moves its fields from where v1alpha1 had them. */
  fromAlpha?(spec: Data): Data;
  /** Checks those of its args that are free in form against the fields of the CRD. */
  conform?(own: PartSettings, fields: FieldType, problems: Problem[]): PartSettings;
  /** Among the Secrets of its namespace, those that its controller holds by a finalizer, so that deleting one would hang. */
  heldSecrets?(secrets: { name: string; namespace?: string; finalizers?: string[] }[]): Dependency[];
  /** Users' objects of these kinds, and Brokers of these classes with their Triggers, block its removal. */
  userKinds?: string[];
  brokerClasses?: string[];
  /** By class, the ConfigMap that a Broker of it needs as its config. It is in Eventing's namespace, or in each Broker's own. */
  brokerConfig?: Record<string, { name: string; inOwnNamespace?: boolean }>;
  /** How it reads its own ConfigMaps. */
  config?: Sections;
  startSettings?: StartSetting[];
  /** Its workloads that have a leader-election ConfigMap of their own. */
  ownElection?: { section: string; readers: string[] };
  /** Its workloads that are not built on knative.dev/pkg, and so read none of the common config. */
  foreignPrograms?: string[];
  /** Its workloads that take events, and ship without a disruption budget. */
  unbudgeted?: string[];
  /** Its workloads that its own controller scales, so that the Operator never writes their replicas. */
  scales?: RegExp;
  /** By workload, the keys of a field of the spec that the Operator writes into that workload's pods. */
  podFields?: Record<string, string[]>;
  /** Whether it ships a copy of a core ConfigMap, so that the Operator applies the two in turn for ever. */
  reconcilesForEver?: boolean;
  /** Why it works only in its part's default namespace. */
  fixedNamespace?: string;
  /** Whether its switch is left out while it is off, because older CRDs do not have it. */
  omittedWhenOff?: boolean;
  /** Whether the Operator learns from its config section what to remove, so that this must outlast the switch. */
  removedByConfig?: boolean;
  /** Those of its objects that the Operator may delete only by the rights in the add-on's own ClusterRole. */
  removalRights?: { apiGroups: string[]; resources: string[] };
}

export interface DataPlaneAddon extends Addon {
  /** Its switch under `eventing.kafka`. */
  arg: "broker" | "channel" | "sink";
  file: Omit<DataPlaneFile, "id" | "release" | "baseUrl">;
}

/** A Gateway of the Gateway API that routes attach to. */
export interface GatewayInUse extends ObjectRef {
  /** The arg that names it. */
  arg: string;
  /** Whether Knative reaches it by the address in its status, as no Service is named. */
  needsAddress: boolean;
}

export interface IngressAddon extends Addon {
  /** The arg under `serving` with its settings. It defaults to its name. */
  arg?: string;
  gateways?(config: Config): GatewayInUse[];
  /** The object whose status holds its public address. */
  address(config: Config, servingNamespace: string): ObjectRef | undefined;
  /** The other settings whose change gives it a new address. */
  exposure?(spec: Spec): [serviceType: unknown, reservedIp: unknown];
  /** The args under `serving.tls` that it supports, beside `external`. */
  internalTls: ("clusterLocal" | "systemInternal")[];
  /** Serves one certificate for every address. Without it, `tls.external.secret` is refused. */
  renderCertificate?(target: Target, secret: { namespace: string; name: string }): Spec;
  /** Whether `renderCertificate` also renders the redirect from HTTP, so that Serving must not. */
  redirectsItself?: boolean;
  /** The Secrets with certificates, without which it serves no route at all. */
  secrets?(target: Target, spec: Spec): { namespace: string; name: string; path: string }[];
  /** Whether it ignores Serving's wish for a redirect from HTTP. */
  ignoresRedirect?: boolean;
  /** Where its own manifests put it, on a cluster without the Operator. */
  standaloneNamespace?: string;
}

/** What must be on the cluster before Knative, and is not ours to install. */
export interface Prerequisite {
  what: string;
  groups?: string[];
  namespace?: string;
  part?: Part;
  object?: ObjectRef;
  /** The arg that asks for it, and the way to do without it. For an add-on both default to its switch. */
  path?: string;
  otherwise?: string;
}
