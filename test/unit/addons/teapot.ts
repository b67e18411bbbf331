// A made-up ingress. This file and its line in the registry are all that the package prerequisites to know of it.
import { serviceRef } from "../../../src/core/objects";
import { problem } from "../../../src/core/problems";
import type { IngressAddon } from "../../../src/stack/addons/addon";
import { moverFor } from "../../../src/stack/model/moves";

export const teapot: IngressAddon = {
  title: "Teapot",
  internalTls: ["clusterLocal"],
  omittedWhenOff: true,
  render: ({ namespace }) => ({ config: { teapot: { home: namespace } } }),
  renderCertificate: (_target, { name }) => ({ config: { teapot: { lid: name } } }),
  prerequisites: () => [{ what: "a kettle", groups: ["kettle.example.test"] }],
  address: (config, namespace) => serviceRef(namespace, config.teapot?.spout ?? "spout"),
  startSettings: [{ section: "teapot", keys: /^brew$/, readers: ["controller"] }],
  fromSpec: (spec, target) =>
    moverFor(target)([["config", "teapot", "lid"]], ["tls", "external", "secret"], spec.config?.teapot?.lid),
  *check(_target, spec) {
    const path = "serving.config.teapot.brew";
    if (spec.config?.teapot?.brew === "coffee")
      yield problem("invalid-value", { path, cause: "it is a teapot", fix: "Brew tea." });
  },
};
