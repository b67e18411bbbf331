// None of Knative's controllers runs among simulated pods, so this stands in for the one thing that `up` needs of them.
import { type Api, idOf, pathOf } from "../api";

/** Reports each object of a kind ready, until the returned function is called. `statusOf` gives the rest of its status. */
export function answerFor(
  api: Api,
  { apiVersion, kind }: { apiVersion: string; kind: string },
  statusOf: (metadata: any) => object = () => ({}),
): () => void {
  return api.watchPath(pathOf(kind, "", apiVersion), (_, { metadata, status }) => {
    if (status?.observedGeneration === metadata.generation) return;
    void api.setStatusAt(pathOf(kind, idOf({ metadata }), apiVersion), {
      observedGeneration: metadata.generation,
      conditions: [{ type: "Ready", status: "True" }],
      ...statusOf(metadata),
    });
  });
}

export function answerForServing(api: Api): () => void {
  return answerFor(api, { apiVersion: "serving.knative.dev/v1", kind: "Service" }, ({ name, namespace }) => {
    const [url, revision] = [`http://${name}.${namespace}.svc.cluster.local`, `${name}-00001`];
    return { url, address: { url }, latestCreatedRevisionName: revision, latestReadyRevisionName: revision };
  });
}
