// A sandbox whose pods are Knative's own programs. See docs/contributing.md.
import { dirname, join } from "node:path";
import { openSandbox } from "../base";
import { REAL_TOOLS } from "../tool-list";
import { tools } from "../tools";
import { startDns } from "./dns";
import { Images } from "./images";
import { KourierStandIn } from "./kourier";
import { Kubelet } from "./kubelet";
import { NODE_IP, prepareNetwork, SERVICE_RANGE } from "./network";
import { installCertManager, installTraefik } from "./prerequisites";
import { Services } from "./services";

export async function startRealSandbox() {
  const paths = await tools(REAL_TOOLS);
  const restoreResolver = await prepareNetwork();
  const base = await openSandbox(paths, { address: NODE_IP, serviceRange: SERVICE_RANGE, hasNode: true });
  const { api, folder } = base;

  const dns = startDns(paths.coredns, folder, base.kubeconfig);
  const services = new Services(api);
  const kourier = new KourierStandIn(api);
  const runtime = { api, images: new Images(paths), bwrap: paths.bwrap, folder: join(folder, "pods") };
  const kubelet = new Kubelet(runtime, (pod, network) => kourier.attach(pod, network));
  await kubelet.start(base.servingCertificate);

  return {
    ...base,
    /** From now on a pod is killed 5 s after its deletion, for a test that need not sit out Knative's drain of 45 s. */
    shortenDrains: () => void (kubelet.longestGraceSeconds = 5),
    installTraefik: () => installTraefik(api),
    installCertManager: (namespace = "cert-manager") =>
      installCertManager(api, join(dirname(paths["knative-programs"]), "cert-manager-crds"), namespace),
    async stop() {
      await Promise.all([kubelet.stop(), kourier.stop(), dns.stop(), restoreResolver()]);
      services.stop();
      await base.stop();
    },
  };
}
