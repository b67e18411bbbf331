// The result of step 3, `observe`. It is plain data, so that `plan` needs neither Pulumi nor a cluster.
import type { PartConfig } from "../../core/component";
import type { LiveObject, ObjectRef } from "../../core/objects";
import type { Identity } from "../../core/ownership";
import type { Problem } from "../../core/problems";
import { type ChildId, childName } from "../../core/roles";
import type { ObservedDependency } from "../../engine/guards/dependencies";
import type { OwnerReference } from "../../kube/types";
import type { AppObject, RenderedApp } from "../shared/app";
import type { AppOnCluster } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import type { Temporary } from "../shared/transition";
import type { LastWrite } from "./last-write";

export interface Observed {
  placement: Placement;
  /** Undefined where the cluster is not read, as under mocks, or in a preview whose kubeconfig is not known yet. */
  cluster?: ObservedOnCluster;
  /** Whether this is a preview, or a unit test under mocks. */
  writesNothing: boolean;
}

/** Which Pulumi resource holds the application's main object. */
export interface Placement {
  /** Set once the application has moved. The name of the resource then ends in this `<namespace>/<name>`. */
  movedTo?: string;
  /** Whether the state is known to hold the object. */
  inState: boolean;
  /** Where this update begins a move, the component's objects in the state. */
  previousObjects: ObjectRef[];
}

export interface ObservedOnCluster {
  identity: Identity;
  /** Whether the cluster serves the kind of the main object, and has not only its CRD left. */
  servesKind: boolean;
  /** Whether the cluster has Serving or Eventing, whichever the kind belongs to. */
  hasPart: boolean;
  /** The version of that part, as its webhook is labelled. Undefined where that may not be read. */
  version?: string;
  /** Each of the application's objects, by `keyOf`. */
  objects: Map<string, ObservedObject>;
  /** Those of the previous objects that hold events, and that Pulumi would delete. */
  doomedWithEvents: LiveObject[];
  dependencies: ObservedDependency[];
  /** The temporary objects that an earlier update has left. */
  temporaries?: Temporary[];
  /** The Broker or channel that the main object takes events from, where this update gives it another. */
  formerSource?: OwnerReference;
  /** The main object as our last write left it. Undefined where that is not known. */
  lastWrite?: LastWrite;
  /** Whether an object without which Kubernetes refuses the pod, such as its ServiceAccount, is absent or may not be read. */
  lacksPodObject: boolean;
  /** Knative's config, where the validation depends on it and no stack has told it. */
  config?: PartConfig;
  /** What the kind's own `observe` has read. */
  seen?: unknown;
  /** What the kind's own `inspect` has found. */
  problems?: Problem[];
}

export interface ObservedObject {
  /** Undefined where the object does not exist. */
  live?: LiveApp;
  /** For a companion that passes to this component from another of the same stack, as a domain does between Services. */
  formerOwner?: { urn: string; childUrn: string; stillDeclaresIt: boolean };
  /** For an object that is someone else's, the URN of another resource of this stack that has the object in the state. */
  otherResource?: string;
}

/** What is known where nothing has been read at all. */
export const NOTHING_OBSERVED: Observed = { placement: { inState: false, previousObjects: [] }, writesNothing: true };

/** Tells an application's objects apart. It is the same for the real and the masked object, whose namespaces may differ. */
export function keyOf({ child }: Pick<AppObject, "child">): string {
  return childName("", child);
}

/** The application as its kind gets it for `observe` and `plan`. */
export function onCluster(
  app: RenderedApp,
  objects: Map<string, ObservedObject> | undefined,
  { placement, writesNothing }: Omit<Observed, "cluster">,
): AppOnCluster {
  const withLive = <T extends AppObject>(object: T): T => ({ ...object, live: objects?.get(keyOf(object))?.live });
  return {
    ...app,
    main: withLive(app.main),
    companions: app.companions.map(withLive),
    previousObjects: placement.previousObjects,
    isUpWithoutCluster: !objects && !writesNothing,
    writesNothing,
  };
}

/** The main object's resource in an application that has moved. `id` is the object's `<namespace>/<name>`. */
export function movedChild({ role, subject }: ChildId, id: string): ChildId {
  return { role, subject: `${subject}-${id}` };
}
