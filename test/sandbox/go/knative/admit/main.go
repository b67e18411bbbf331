// Puts objects through the defaulting and the validation of Knative's webhooks. The file that it is given holds a JSON
// list of {object, old, config}, where old is the object that an update replaces, and config has the data of ConfigMaps by
// their names without "config-". It prints a list of {refusal, stored}. A Service's request that has
// withDeployment also gets the deployment that Serving's controllers would make.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"reflect"
	"strings"
	_ "time/tzdata"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/kubernetes/fake"
	brokerdefaults "knative.dev/eventing/pkg/apis/config"
	eventing "knative.dev/eventing/pkg/apis/eventing/v1"
	"knative.dev/eventing/pkg/apis/feature"
	flows "knative.dev/eventing/pkg/apis/flows/v1"
	channeldefaults "knative.dev/eventing/pkg/apis/messaging/config"
	messaging "knative.dev/eventing/pkg/apis/messaging/v1"
	sinkconfig "knative.dev/eventing/pkg/apis/sinks"
	sinks "knative.dev/eventing/pkg/apis/sinks/v1alpha1"
	pingdefaults "knative.dev/eventing/pkg/apis/sources/config"
	sources "knative.dev/eventing/pkg/apis/sources/v1"
	"knative.dev/pkg/apis"
	"knative.dev/pkg/webhook/resourcesemantics"
	servingconfig "knative.dev/serving/pkg/apis/config"
	serving "knative.dev/serving/pkg/apis/serving/v1"
	autoscaler "knative.dev/serving/pkg/autoscaler/config"
)

type object = resourcesemantics.GenericCRD
type config = map[string]map[string]string

type request struct {
	Object json.RawMessage
	Old    json.RawMessage
	Config config

	WithDeployment bool
}

var kinds = []object{
	&serving.Service{}, &eventing.Broker{}, &eventing.Trigger{}, &messaging.Channel{}, &messaging.Subscription{},
	&flows.Sequence{}, &flows.Parallel{}, &sinks.JobSink{},
	&sources.PingSource{}, &sources.ApiServerSource{}, &sources.ContainerSource{}, &sources.SinkBinding{},
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func withServingConfig(data config) context.Context {
	return servingconfig.ToContext(context.Background(), &servingconfig.Config{
		Features:   must(servingconfig.NewFeaturesConfigFromMap(data["features"])),
		Defaults:   must(servingconfig.NewDefaultsConfigFromMap(data["defaults"])),
		Autoscaler: must(autoscaler.NewConfigFromMap(data["autoscaler"])),
	})
}

// The API server on which a JobSink tries its Job admits everything here.
var apiServer = fake.NewSimpleClientset()

func withEventingConfig(data config) context.Context {
	ctx := feature.ToContext(context.Background(), must(feature.NewFlagsConfigFromMap(data["features"])))
	ctx = brokerdefaults.ToContext(ctx, &brokerdefaults.Config{Defaults: must(brokerdefaults.NewDefaultsConfigFromMap(data["br-defaults"]))})
	channels := must(channeldefaults.NewChannelDefaultsConfigFromMap(data["default-ch-webhook"]))
	ctx = channeldefaults.ToContext(ctx, &channeldefaults.Config{ChannelDefaults: channels})
	ctx = pingdefaults.ToContext(ctx, &pingdefaults.Config{PingDefaults: must(pingdefaults.NewPingDefaultsConfigFromMap(data["ping-defaults"]))})
	return sinkconfig.WithConfig(ctx, &sinkconfig.Config{KubeClient: apiServer})
}

// Eventing's webhooks refuse a field that they do not know, and Serving's drop it.
func decode(text []byte) (decoded object, isEventing bool, err error) {
	var head struct{ APIVersion, Kind string }
	_ = json.Unmarshal(text, &head)
	for _, kind := range kinds {
		if each := reflect.TypeOf(kind).Elem(); each.Name() == head.Kind {
			decoded = reflect.New(each).Interface().(object)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if isEventing = !strings.HasPrefix(head.APIVersion, "serving."); isEventing {
		decoder.DisallowUnknownFields()
	}
	return decoded, isEventing, decoder.Decode(decoded)
}

// The two webhooks are two requests, so the object passes through JSON between them, which drops its empty values.
func admit(text []byte, old object, data config) (object, error) {
	given, isEventing, err := decode(text)
	if err != nil {
		return nil, err
	}
	withConfig := withServingConfig
	if isEventing {
		withConfig = withEventingConfig
	}
	ctx := apis.WithinCreate(withConfig(data))
	if old != nil {
		ctx = apis.WithinUpdate(withConfig(data), old)
	}
	given.SetDefaults(ctx)
	defaulted, _, err := decode(must(json.Marshal(given)))
	if err != nil {
		return nil, err
	}
	if refusal := defaulted.Validate(ctx).Filter(apis.ErrorLevel); refusal != nil {
		return nil, refusal
	}
	return defaulted, nil
}

type verdict struct {
	Refusal string `json:"refusal"`
	Stored  object `json:"stored,omitempty"`

	Deployment *appsv1.Deployment `json:"deployment,omitempty"`
}

func main() {
	var requests []request
	if err := json.Unmarshal(must(os.ReadFile(os.Args[1])), &requests); err != nil {
		log.Fatal(err)
	}
	verdicts := make([]verdict, len(requests))
	for index, each := range requests {
		var old object
		if each.Old != nil {
			old, _, _ = decode(each.Old)
		}
		stored, err := admit(each.Object, old, each.Config)
		if verdicts[index].Stored = stored; err != nil {
			verdicts[index].Refusal = err.Error()
		} else if each.WithDeployment {
			verdicts[index].Deployment = deploymentOf(stored.(*serving.Service), each.Config)
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(verdicts)
}
