// Reads the Envoy bootstrap in a YAML file strictly, and runs go-control-plane's validators on it and on every typed
// config nested in it. It exits with 1 and the reason where one fails.
package main

import (
	"log"
	"os"

	bootstrapv3 "github.com/envoyproxy/go-control-plane/envoy/config/bootstrap/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"sigs.k8s.io/yaml"

	// A typed config can be read only where its type is linked in.
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/router/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/network/http_connection_manager/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/upstreams/http/v3"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func validate(path protopath.Values) error {
	if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
		if validated, ok := message.Interface().(interface{ ValidateAll() error }); ok {
			return validated.ValidateAll()
		}
	}
	return nil
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	check(err)
	json, err := yaml.YAMLToJSON(text)
	check(err)
	var bootstrap bootstrapv3.Bootstrap
	check(protojson.Unmarshal(json, &bootstrap))
	check(protorange.Range(bootstrap.ProtoReflect(), validate))
}
