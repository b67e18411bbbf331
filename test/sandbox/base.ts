// What every sandbox has, whatever runs its pods: a workspace and a real control plane.
import { type ClusterOptions, startControlPlane } from "./control-plane";
import type { Child } from "./processes";
import { openWorkspace } from "./workspace";

export type Sandbox = Awaited<ReturnType<typeof openSandbox>>;

export async function openSandbox(paths: Record<string, string>, options: ClusterOptions, briefCrds = false) {
  const workspace = await openWorkspace(paths, { briefCrds });
  const children: Child[] = [];
  const stopAll = async () => {
    await Promise.all(children.map((child) => child.stop()));
    workspace.stop();
  };
  const controlPlane = await startControlPlane(workspace, paths, options, children).catch(async (error) => {
    await stopAll();
    throw error;
  });
  return {
    ...workspace,
    ...controlPlane,
    async stop() {
      controlPlane.api.close();
      await stopAll();
    },
  };
}
