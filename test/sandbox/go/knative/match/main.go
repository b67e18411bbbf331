// Puts events through the filters of Eventing's Broker. The file that it is given holds a JSON list of {spec, headers},
// where spec is a Trigger's and headers are those of the request that posts the event. It prints a list with one word
// for each: "passes", "fails", "panics", or "invalid" for an event that the Broker refuses.
package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	"github.com/cloudevents/sdk-go/v2/binding"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.uber.org/zap"
	eventing "knative.dev/eventing/pkg/apis/eventing/v1"
	"knative.dev/eventing/pkg/broker"
	"knative.dev/eventing/pkg/eventfilter"
	"knative.dev/eventing/pkg/eventfilter/attributes"
	"knative.dev/eventing/pkg/eventfilter/subscriptionsapi"
	"knative.dev/pkg/logging"
)

type pair struct {
	Spec    eventing.TriggerSpec
	Headers map[string]string
}

var logger = zap.NewNop()
var ctx = logging.WithLogger(context.Background(), logger.Sugar())

// The Broker's ingress reads the event, adds the time of its arrival, and posts it on to the Broker's filter.
func arriving(headers map[string]string) (*cloudevents.Event, error) {
	posted := &http.Request{Header: http.Header{}}
	for name, value := range headers {
		posted.Header.Set(name, value)
	}
	event, err := cehttp.NewEventFromHTTPRequest(posted)
	if err != nil {
		return nil, err
	}
	if err := event.Validate(); err != nil {
		return nil, err
	}
	event.SetExtension(broker.EventArrivalTime, cloudevents.Timestamp{Time: time.Now()})
	passedOn := &http.Request{Header: http.Header{}}
	if err := cehttp.WriteRequest(ctx, binding.ToMessage(event), passedOn); err != nil {
		return nil, err
	}
	return cehttp.NewEventFromHTTPRequest(passedOn)
}

func filterOf(spec eventing.TriggerSpec) eventfilter.Filter {
	if len(spec.Filters) == 0 && spec.Filter != nil {
		return attributes.NewAttributesFilter(spec.Filter.Attributes)
	}
	return subscriptionsapi.CreateSubscriptionsAPIFilters(logger, spec.Filters)
}

func verdictOn(each pair) (verdict string) {
	defer func() {
		if recover() != nil {
			verdict = "panics"
		}
	}()
	event, err := arriving(each.Headers)
	if err != nil {
		return "invalid"
	}
	if filterOf(each.Spec).Filter(ctx, *event) == eventfilter.FailFilter {
		return "fails"
	}
	return "passes"
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var pairs []pair
	if err := json.Unmarshal(text, &pairs); err != nil {
		log.Fatal(err)
	}
	verdicts := make([]string, len(pairs))
	for index, each := range pairs {
		verdicts[index] = verdictOn(each)
	}
	_ = json.NewEncoder(os.Stdout).Encode(verdicts)
}
