package kubernetes

import "reflect"

// UntypedArgs gives a parsed manifest to the engine as a resource's inputs.
type UntypedArgs map[string]any

func (UntypedArgs) ElementType() reflect.Type {
	return reflect.TypeFor[map[string]any]()
}
