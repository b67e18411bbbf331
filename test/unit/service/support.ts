// Plans of a Service called hello.
import { SERVICE } from "../../../src/apps/serving";
import { planApp } from "../pipeline";

export const service = (args = {}, context = {}): any =>
  planApp(SERVICE, { image: "app:1", ...args }, { resourceName: "hello", defaultNamespace: "default", ...context });

export const withPod = (spec: object) => ({ spec: { template: { spec } } });

export const podOf = (args: object, context = {}) => service(args, context).objects[0].spec.template.spec;
