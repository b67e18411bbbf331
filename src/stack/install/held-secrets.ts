// Refuses an update that deletes or replaces a Secret which an add-on's controller holds by a finalizer.
import { readDependencies } from "../../engine/guards/dependencies";
import { checkDependenciesAtEnd } from "../../engine/guards/program-end";
import { FORBIDDEN } from "../../kube/errors";
import { engineAddress } from "../../pulumi/run";
import { ADDONS } from "../addons";
import type { StartedStack } from "./update";

export function guardHeldSecrets({ update }: StartedStack): void {
  if (!engineAddress()) return;
  const dependent = update.then(async ({ component, report, cluster, plan }) => {
    const part = plan.parts.find(({ addons }) => addons.some((name) => ADDONS[name].heldSecrets));
    if (!cluster || !part) return undefined;
    const { client } = cluster;
    const secrets = await client
      .listSecrets(part.namespace)
      .catch(client.unlessForbidden("whether the update deletes a Secret that a controller holds"))
      .catch(report.unreadable);
    if (!secrets || secrets === FORBIDDEN) return undefined;
    const held = part.addons.flatMap((name) => ADDONS[name].heldSecrets?.(secrets) ?? []);
    return { component, report, cluster, dependencies: await readDependencies(client, held), previous: undefined };
  });
  checkDependenciesAtEnd(dependent);
}
