// Plans a Service called hello. `given` is as for `planApp`.
import { SERVICE } from "../../../src/apps/serving";
import { planApp } from "../pipeline";

export const service = (args = {}, given = {}): any =>
  planApp(SERVICE, { image: "app:1", ...args }, { resourceName: "hello", defaultNamespace: "default", ...given });

export const withPod = (spec: object) => ({ spec: { template: { spec } } });

export const podOf = (args: object, given = {}) => service(args, given).objects[0].spec.template.spec;
