// Puts ConfigMaps through Knative's own parsers. The file that it is given holds a JSON list of {section, data}, with
// sections such as "serving/gc". It prints a list of {error, parsed}.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	election "k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	brokerdefaults "knative.dev/eventing/pkg/apis/config"
	"knative.dev/eventing/pkg/apis/feature"
	channeldefaults "knative.dev/eventing/pkg/apis/messaging/config"
	pingdefaults "knative.dev/eventing/pkg/apis/sources/config"
	"knative.dev/eventing/pkg/apis/sugar"
	eventingobservability "knative.dev/eventing/pkg/observability/configmap"
	"knative.dev/eventing/pkg/reconciler/broker"
	inmemory "knative.dev/eventing/pkg/reconciler/inmemorychannel/controller/config"
	network "knative.dev/networking/pkg/config"
	"knative.dev/pkg/leaderelection"
	"knative.dev/pkg/logging"
	serving "knative.dev/serving/pkg/apis/config"
	autoscaler "knative.dev/serving/pkg/autoscaler/config"
	"knative.dev/serving/pkg/deployment"
	"knative.dev/serving/pkg/gc"
	servingobservability "knative.dev/serving/pkg/observability/configmap"
	certificate "knative.dev/serving/pkg/reconciler/certificate/config"
	route "knative.dev/serving/pkg/reconciler/route/config"
	"knative.dev/serving/pkg/reconciler/route/domains"
)

type parser func(*corev1.ConfigMap) (any, error)

func of[T any](parse func(*corev1.ConfigMap) (T, error)) parser {
	return func(configMap *corev1.ConfigMap) (any, error) { return parse(configMap) }
}

var quiet = logging.WithLogger(context.Background(), zap.NewNop().Sugar())

var parsers = map[string]parser{
	"serving/autoscaler":            of(autoscaler.NewConfigFromConfigMap),
	"serving/certmanager":           of(certificate.NewCertManagerConfigFromConfigMap),
	"serving/defaults":              of(serving.NewDefaultsConfigFromConfigMap),
	"serving/deployment":            of(deployment.NewConfigFromConfigMap),
	"serving/domain":                of(route.NewDomainFromConfigMap),
	"serving/features":              of(serving.NewFeaturesConfigFromConfigMap),
	"serving/gc":                    of(gc.NewConfigFromConfigMapFunc(quiet)),
	"serving/leader-election":       of(parseAndElect),
	"serving/logging":               of(logging.NewConfigFromConfigMap),
	"serving/network":               of(parseAndNameRoute),
	"serving/observability":         of(servingobservability.Parse),
	"eventing/br-default-channel":   of(broker.NewConfigFromConfigMapFunc(quiet)),
	"eventing/br-defaults":          of(brokerdefaults.NewDefaultsConfigFromConfigMap),
	"eventing/default-ch-webhook":   of(channeldefaults.NewChannelDefaultsConfigFromConfigMap),
	"eventing/features":             of(feature.NewFlagsConfigFromConfigMap),
	"eventing/imc-event-dispatcher": of(inmemory.NewEventDisPatcherConfigFromConfigMap),
	"eventing/leader-election":      of(parseAndElect),
	"eventing/logging":              of(logging.NewConfigFromConfigMap),
	"eventing/observability":        of(eventingobservability.Parse),
	"eventing/ping-defaults":        of(pingdefaults.NewPingDefaultsConfigFromConfigMap),
	"eventing/sugar":                of(sugar.NewConfigFromConfigMap),
}

// Every controller makes an elector from these timings when it starts, and ends if it cannot.
func parseAndElect(configMap *corev1.ConfigMap) (*leaderelection.Config, error) {
	config, err := leaderelection.NewConfigFromConfigMap(configMap)
	if err != nil {
		return nil, err
	}
	_, err = election.NewLeaderElector(election.LeaderElectionConfig{
		Lock:          &resourcelock.LeaseLock{LockConfig: resourcelock.ResourceLockConfig{Identity: "pod"}},
		LeaseDuration: config.LeaseDuration,
		RenewDeadline: config.RenewDeadline,
		RetryPeriod:   config.RetryPeriod,
		Callbacks:     election.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
	})
	return config, err
}

// Serving's controller must be able to name a public route, be it one with the label and annotation "sub" or without.
func parseAndNameRoute(configMap *corev1.ConfigMap) (*network.Config, error) {
	config, err := network.NewConfigFromConfigMap(configMap)
	if err != nil {
		return nil, err
	}
	domain, _ := route.NewDomainFromConfigMap(&corev1.ConfigMap{Data: map[string]string{"example.com": ""}})
	ctx := route.ToContext(quiet, &route.Config{Network: config, Domain: domain})
	for _, entries := range []map[string]string{nil, {"sub": "x"}} {
		meta := metav1.ObjectMeta{Namespace: "namespace", Labels: entries, Annotations: entries}
		if _, err = domains.DomainNameFromTemplate(ctx, meta, "name"); err == nil {
			break
		}
	}
	return config, err
}

type verdict struct {
	Error  string `json:"error,omitempty"`
	Parsed string `json:"parsed,omitempty"`
}

func main() {
	var cases []struct {
		Section string
		Data    map[string]string
	}
	text, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Some parsers print what they find.
	out := os.Stdout
	os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	log.SetOutput(io.Discard)

	verdicts := make([]verdict, len(cases))
	for index, each := range cases {
		config, err := parsers[each.Section](&corev1.ConfigMap{Data: each.Data})
		if err != nil {
			verdicts[index].Error = fmt.Sprint(err)
		} else if parsed, err := json.Marshal(config); err == nil {
			verdicts[index].Parsed = string(parsed)
		}
	}
	_ = json.NewEncoder(out).Encode(verdicts)
}
