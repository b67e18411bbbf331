// No controller of Serving runs among simulated pods, so this stands in for the one thing that `up` needs of it.
import { type Api, idOf, pathOf } from "../api";

const API_VERSION = "serving.knative.dev/v1";

/** Reports each Knative Service ready, until the returned function is called. */
export function answerForServing(api: Api): () => void {
  return api.watchPath(pathOf("Service", "", API_VERSION), (_, { metadata, status }) => {
    if (status?.observedGeneration === metadata.generation) return;
    const [url, revision] = [
      `http://${metadata.name}.${metadata.namespace}.svc.cluster.local`,
      `${metadata.name}-00001`,
    ];
    void api.setStatusAt(pathOf("Service", idOf({ metadata }), API_VERSION), {
      observedGeneration: metadata.generation,
      conditions: [{ type: "Ready", status: "True" }],
      ...{ url, address: { url }, latestCreatedRevisionName: revision, latestReadyRevisionName: revision },
    });
  });
}
