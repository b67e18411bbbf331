// Ready does not mean that a new revision works. A release checks the revision before it gets the requests. The kind says
// how, and the pipeline lends it the means to write and to report.
import type { Data } from "../../core/data";
import type { Labels, ObjectRef } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import type { LiveApp } from "./readiness";

/** Starts the line that says what a release will do. `summary` finds that line by it. */
export const ANNOUNCEMENT = "Release of ";

export interface Release {
  /** What will happen, in a few sentences. */
  announcement: string;
  /** The patches of a release that goes well, with the values that only `up` knows unknown. A preview shows these. */
  patches: ReleasePatch[];
  /** Runs in `up`, once the object is ready. Gives the message of a release that has failed. */
  run(ready: LiveApp, tools: ReleaseTools): Promise<string | undefined>;
}

export interface ReleasePatch {
  /** The end of the resource's name, such as `5-percent`. */
  name: string;
  ref: ObjectRef;
  /** A patch removes the fields that its field manager wrote before and that it leaves out. */
  fieldManager: string;
  annotations: Labels;
  spec?: Data;
}

export interface ReleaseTools {
  client: ClusterClient;
  /** How long each wait may take. */
  timeoutSeconds: number;
  /** The name of the Secret with the pod's contents, whose values `redacted` knows. */
  ownSecret?: string;
  /** Resolves once Pulumi has made the patch. */
  patch(patch: ReleasePatch): Promise<void>;
  progress(message: string): void;
  note(message: string): void;
  warn(message: string): void;
  redacted(text: string): string;
}
