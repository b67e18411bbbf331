// Puts objects through the defaulting and the validation of Knative's webhooks. The file that it is given holds a JSON
// list of {object, config}, where config has the data of ConfigMaps by their names without "config-". It prints a list
// with each object's refusal, which is empty where the object is admitted.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"knative.dev/pkg/apis"
	"knative.dev/pkg/webhook/resourcesemantics"
	servingconfig "knative.dev/serving/pkg/apis/config"
	serving "knative.dev/serving/pkg/apis/serving/v1"
	autoscaler "knative.dev/serving/pkg/autoscaler/config"
)

type request struct {
	Object json.RawMessage
	Config map[string]map[string]string
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func withServingConfig(config map[string]map[string]string) context.Context {
	return servingconfig.ToContext(context.Background(), &servingconfig.Config{
		Features:   must(servingconfig.NewFeaturesConfigFromMap(config["features"])),
		Defaults:   must(servingconfig.NewDefaultsConfigFromMap(config["defaults"])),
		Autoscaler: must(autoscaler.NewConfigFromMap(config["autoscaler"])),
	})
}

// The two webhooks are two requests, so the object passes through JSON between them, which drops its empty values.
func admit(ctx context.Context, text []byte, empty func() resourcesemantics.GenericCRD) error {
	ctx = apis.WithinCreate(ctx)
	given, defaulted := empty(), empty()
	if err := json.Unmarshal(text, given); err != nil {
		return err
	}
	given.SetDefaults(ctx)
	if err := json.Unmarshal(must(json.Marshal(given)), defaulted); err != nil {
		return err
	}
	if refusal := defaulted.Validate(ctx).Filter(apis.ErrorLevel); refusal != nil {
		return refusal
	}
	return nil
}

func main() {
	var requests []request
	if err := json.Unmarshal(must(os.ReadFile(os.Args[1])), &requests); err != nil {
		log.Fatal(err)
	}
	refusals := make([]string, len(requests))
	for index, each := range requests {
		service := func() resourcesemantics.GenericCRD { return &serving.Service{} }
		if err := admit(withServingConfig(each.Config), each.Object, service); err != nil {
			refusals[index] = err.Error()
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(refusals)
}
