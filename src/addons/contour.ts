import { isData } from "../model/data";
import { serviceRef } from "../model/objects";
import { configYaml } from "../model/spec";
import type { IngressAddon } from "./addon";

export const contour: IngressAddon = {
  title: "Contour",
  internalTls: ["clusterLocal", "systemInternal"],
  needs: () => [{ what: "Contour", groups: ["projectcontour.io"] }],

  renderCertificate(_target, { namespace, name }) {
    return { config: { contour: { "default-tls-secret": `${namespace}/${name}` } } };
  },

  address(config) {
    const visibility = configYaml(config.contour?.visibility);
    const external = isData(visibility) && isData(visibility.ExternalIP) ? visibility.ExternalIP.service : undefined;
    return serviceRef(...String(external ?? "contour-external/envoy").split("/"));
  },
};
