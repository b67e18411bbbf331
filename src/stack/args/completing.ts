import type * as pulumi from "@pulumi/pulumi";

/**
 * A map whose known keys complete in an editor, and that takes any other key too. Pulumi's schema inference refuses an
 * intersection and would make an object of an interface. A mapped type is a plain map to it.
 */
export type Completing<Known, Value> = Flattened<Known & Record<string, Value>>;

type Flattened<Type> = { [Key in keyof Type]: Type[Key] };

/** The keys of one of Knative's ConfigMaps. The known `Keys` complete in an editor. */
export type ConfigSection<Keys = object> = pulumi.Input<Completing<Keys, any>>;
