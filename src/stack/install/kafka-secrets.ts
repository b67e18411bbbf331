// Refuses an update that deletes or replaces the Secret that the Brokers of the stack's Kafka log in with.
import { HELD_SECRETS_CHECK, heldSecretDependency, heldSecrets } from "../../catalog/kafka-secrets";
import { readDependencies } from "../../engine/guards/dependencies";
import { checkDependenciesAtEnd } from "../../engine/guards/program-end";
import { FORBIDDEN } from "../../kube/errors";
import { engineAddress } from "../../pulumi/run";
import type { StartedStack } from "./update";

export function guardKafkaSecrets({ update }: StartedStack): void {
  if (!engineAddress()) return;
  const dependent = update.then(async ({ component, report, cluster, plan }) => {
    const eventing = plan.parts.find(({ addons }) => addons.includes("kafka"));
    if (!cluster || !eventing) return undefined;
    const { client } = cluster;
    const secrets = await client
      .listSecrets(eventing.namespace)
      .catch(client.unlessForbidden(HELD_SECRETS_CHECK))
      .catch(report.unreadable);
    if (!secrets || secrets === FORBIDDEN) return undefined;
    const held = heldSecrets(secrets).map((each) => heldSecretDependency(each, "eventing.kafka.authSecret"));
    return { component, report, cluster, dependencies: await readDependencies(client, held), previous: undefined };
  });
  checkDependenciesAtEnd(dependent);
}
