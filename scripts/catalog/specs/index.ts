// Derives the fields of the applications' specs, and their TypeScript types, from Knative's CRDs.
import type { StoredObject } from "../../../src/catalog/types";
import { type Crd, specOf } from "../crd";
import { correct } from "./corrections";
import { Definitions } from "./definitions";
import { addSpec } from "./knative";
import { addKubernetesTypes, type ReadVendored } from "./kubernetes";
import { tableRows, typesModule } from "./output";

/** The CRD and the version that each spec is read from. */
const SPECS: Record<string, [crd: string, version: string]> = {
  ServiceSpec: ["services.serving.knative.dev", "v1"],
  BrokerSpec: ["brokers.eventing.knative.dev", "v1"],
  TriggerSpec: ["triggers.eventing.knative.dev", "v1"],
  ChannelSpec: ["channels.messaging.knative.dev", "v1"],
  SubscriptionSpec: ["subscriptions.messaging.knative.dev", "v1"],
  SequenceSpec: ["sequences.flows.knative.dev", "v1"],
  ParallelSpec: ["parallels.flows.knative.dev", "v1"],
  ApiServerSourceSpec: ["apiserversources.sources.knative.dev", "v1"],
  ContainerSourceSpec: ["containersources.sources.knative.dev", "v1"],
  KafkaSourceSpec: ["kafkasources.sources.knative.dev", "v1beta1"],
  PingSourceSpec: ["pingsources.sources.knative.dev", "v1"],
  SinkBindingSpec: ["sinkbindings.sources.knative.dev", "v1"],
  JobSinkSpec: ["jobsinks.sinks.knative.dev", "v1alpha1"],
  KafkaSinkSpec: ["kafkasinks.eventing.knative.dev", "v1alpha1"],
};

/** The rows of data/spec-fields.json, and the text of data/spec-types.ts. */
export function deriveSpecs(
  crds: Crd[],
  readVendored: ReadVendored,
): { rows: [string, StoredObject][]; types: string } {
  const definitions = new Definitions();
  addKubernetesTypes(definitions, "Job", readVendored);
  for (const [specName, [crdName, version]] of Object.entries(SPECS)) {
    const crd = crds.find(({ metadata }) => metadata.name === crdName);
    if (!crd) throw new Error(`The release has no CRD ${crdName}`);
    addSpec(definitions, specName, specOf(crd, version));
  }
  correct(definitions);
  const specs = Object.keys(SPECS);
  return { rows: tableRows(definitions, [...specs, "PodSpec"]), types: typesModule(definitions, specs) };
}
