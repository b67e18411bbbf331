// The first half of `plan`: adapts the rendered objects to those that run, and finds the edits that cannot be made.
import { newProblems } from "../../core/component";
import type { Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { moveSecretVariables } from "../pod/secret-variables";
import type { AppObject, Companion, Contents } from "../shared/app";
import { type AppOnCluster, type Kind, type KindPlan, objectTypeOf } from "../shared/kind";
import { KnativeConfig, partOf } from "../shared/knative-config";
import {
  changedImmutables,
  immutableField,
  mayHoldEvents,
  replacingPaths,
  wasNeverReady,
  withRefsAsStored,
} from "../shared/stored";
import { withUserAnnotationsKept } from "../shared/user-annotations";
import type { ObservedOnCluster } from "./observed";
import { validate, withoutFollowOns } from "./render";

export interface Adapted extends KindPlan {
  main: AppObject;
  companions: Companion[];
  /** The pod's files and its secret variables. */
  contents: Contents;
  /** The paths of the main object's edited fields that only deleting the object and making it again can change. */
  replacingPaths: string[];
  /** Those that `render` has not found already. */
  problems: Problem[];
}

export function adaptToCluster(
  kind: Kind,
  app: AppOnCluster,
  cluster: Pick<ObservedOnCluster, "config" | "seen"> | undefined,
): Adapted {
  const filled = kind.fillIn?.(app, cluster?.seen) ?? { main: app.main, problems: [] };
  const secrets = moveSecretVariables({ ...app, main: filled.main }, kind.podAt);
  const common = withUserAnnotationsKept(withRefsAsStored(secrets.main));
  const ofKind = kind.plan?.({ ...app, main: common }, cluster?.seen) ?? {};
  const { main = common, companions = app.companions } = ofKind;

  const stack = { ...app.facts, ...ofKind.factsFromCluster };
  const editedImmutables = changedImmutables(kind, main, stack);
  const isReplaceable = main.live !== undefined && wasNeverReady(main.live, app);
  const config = cluster?.config && new KnativeConfig(partOf(kind), cluster.config, true);
  const ofMain = [
    ...(config ? validate(kind, app, config) : []),
    ...filled.problems,
    ...secrets.problems,
    ...(ofKind.problems ?? []),
    ...(isReplaceable ? [] : editedImmutables.map((field) => immutableField(main, field))),
  ];
  // A Broker's config may be corrected until the Broker has made its topic from that config.
  const usedCompanions = main.live && mayHoldEvents(main.live, app) ? companions : [];
  const ofCompanions = usedCompanions.flatMap((companion) =>
    changedImmutables(objectTypeOf(kind, companion), companion, stack).map((field) => ({
      ...immutableField(companion, field),
      path: companion.path,
    })),
  );
  const known = [...app.problems, ...(app.undecided ?? [])];
  return {
    ...ofKind,
    main,
    companions,
    contents: secrets.contents,
    replacingPaths: [
      ...replacingPaths(kind, main),
      ...(ofKind.replacingPaths ?? []),
      ...(isReplaceable ? editedImmutables.map(({ keys }) => pathTo("", ...keys)) : []),
    ],
    problems: [...ofCompanions, ...newProblems(known, withoutFollowOns(app.origins.inArgs(ofMain), known))],
  };
}
