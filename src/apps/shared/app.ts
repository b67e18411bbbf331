// An application as the first steps of the pipeline hand it on, and as the kinds see it.
import type { ComponentPlan, StackChange } from "../../core/component";
import type { Data } from "../../core/data";
import type { Labels, ObjectRef } from "../../core/objects";
import type { Problem } from "../../core/problems";
import type { ChildId } from "../../core/roles";
import type { AppSettings } from "./args";
import { Origins } from "./origins";
import type { LiveApp } from "./readiness";
import type { Release } from "./release";
import type { Delivery } from "./specs";

/** The result of `parse`. */
export interface ParsedApp<Settings = AppSettings> {
  /** The args, without those that are wrong. */
  settings: Settings;
  problems: Problem[];
  /** The entries of `skipChecks` and of KNATIVE_STACK_SKIP_CHECKS. */
  waivers: string[];
}

/** What `render` knows beside the args. The inherited members are what the KnativeStack in `dependsOn` has told. */
export interface AppFacts extends StackChange, PassedOn {
  /** The name of the component, which is also that of its object unless the args have a `name`. */
  resourceName: string;
  /** Where a new application goes that names no namespace: the provider's namespace, or that of its kubeconfig's context. */
  defaultNamespace: string;
  /** The provider's own `namespace` setting, where it has one. */
  providerNamespace?: string;
  /** The namespace of the application that this one belongs to, such as a Trigger's KnativeBroker. */
  inheritedNamespace?: string;
  /** Where the arg `sink` has a component: that component's URL inside the cluster. */
  sinkUrl?: string;
  /** Whether this is a unit test under Pulumi's mocks. */
  isMocked?: boolean;
  previous?: PreviousOutputs;
  /** False in a constructor, where a stack in `dependsOn` has not told anything yet. */
  hasHeardFromStack?: boolean;
  /**
   * Whether these are the masked args. A problem is shown in the words that it has with those, so a check that a secret keeps
   * from deciding may yield its problem here all the same. Only a problem of the real args is ever reported.
   */
  isMasked?: boolean;
  /** The ids of the files whose texts are secrets. These files go into a Secret, and the others into a ConfigMap. */
  secretFiles?: string[];
}

/** What an application tells those that belong to it, as a Broker tells its Triggers. */
export interface PassedOn {
  /** The retries that a Trigger or a Subscription has when it sets no `delivery` of its own. */
  inheritedRetries?: RetrySettings;
  /** What a SinkBinding must know of its Service. */
  subjectService?: SubjectService;
}

export interface SubjectService {
  name: string;
  /** Whether the Service has the arg `sink`. */
  hasSink: boolean;
  /** The revisions that get requests by their names, and so go on getting them when a SinkBinding makes a new revision. */
  pinned: string[];
}

/** The fields of a `delivery` that say how often and when an event is sent again. */
export type RetrySettings = Pick<Delivery, "retry" | "backoffPolicy" | "backoffDelay">;

/** The outputs of the last update that the component finished. */
export interface PreviousOutputs {
  name: string;
  namespace: string;
  /** The namespace that the program named then, which is empty for none. A state of format 2 lacks this output. */
  namedNamespace?: string;
  /** Only a kind that takes events has this output. */
  ref?: ObjectRef;
  /** The auto-named objects that the application used, and that Pulumi would have deleted. */
  unretained?: string[];
  /** The main object as our last write left it, as JSON. See `pipeline/last-write.ts`. */
  lastWrite?: string;
}

/** One Kubernetes object that an application writes. */
export interface AppObject<Spec = Data> {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Labels; annotations?: Labels };
  spec: Spec;
  /** For a kind that has no spec, the fields in its place, such as a Role's `rules`. */
  body?: Data;
  /** The role of the object's Pulumi resource, from which that resource has its name. */
  child: ChildId;
  /** The arg that problems with the object are reported on. */
  path: string;
  /** The object as `observe` found it on the cluster. Undefined before that step, and where the object does not exist. */
  live?: LiveApp<Spec>;
  /** The paths of the fields that an update leaves as they are on the cluster, by Pulumi's option of this name. */
  ignoreChanges?: string[];
  /** What follows once the object is written and ready, where this write only begins a release. */
  release?: Release;
}

/** A further object that serves an application's main one, such as a Service's DomainMapping. */
export interface Companion extends AppObject {
  /** Whether the main object needs this one, which is therefore written before the main object and not after. */
  comesFirst?: boolean;
  /** Whether a replacement cannot run beside the object that it replaces, so that the old object must go first. */
  deleteBeforeReplace?: boolean;
}

export type ContentKind = "ConfigMap" | "Secret";

/** A pod's files and secret variables, by the kind of object that they are kept in and then by their keys in it. */
export type Contents = Partial<Record<ContentKind, Labels>>;

/** The names of the ConfigMap and the Secret with the contents. Each change of the contents gets a new name. */
export type ContentNames = Partial<Record<ContentKind, string>>;

/** The result of `render`. Its `problems` are all that can be found without a cluster. */
export interface RenderedApp<Settings = AppSettings, Spec = Data> extends ComponentPlan {
  settings: Settings;
  facts: AppFacts;
  /** The object that the component is named after, such as the Service of a KnativeService. */
  main: AppObject<Spec>;
  companions: Companion[];
  /** The pod's files. `plan` adds the secret variables, as one that already runs as plain text may have to stay so. */
  contents: Contents;
  /** The ids of the variables of `env` whose values are secrets. */
  secretVariables: string[];
  /** The settings and the main object's spec with every secret unknown. A digest of these may go onto the cluster. */
  withoutSecrets: { settings: Settings; spec: Spec };
  /** The namespace that the args or the provider name, which is empty for none. */
  namedNamespace: string;
  /** Whether the validation depends on Knative's config, and no stack has told that config. */
  lacksConfig: boolean;
  /** The fields of the main object's spec that the cluster refuses until this same update has changed Knative's config. */
  fieldsRefusedByOldConfig: string[];
  /** The problems that hold only if Knative is no newer than the catalog. They are not among `problems`, and `plan` decides. */
  undecided?: Problem[];
  /** Which arg each path in the main object came from. For `spec.template.metadata.name`, that is `revisionName`. */
  origins: Origins;
}
