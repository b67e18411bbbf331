// The Knative Operator for the sandbox: the real controllers and start-up checks, without
// leader election or the servers that the stock command opens on every network interface.
package main

import (
	"knative.dev/operator/pkg/reconciler/knativeeventing"
	"knative.dev/operator/pkg/reconciler/knativeserving"
	filtered "knative.dev/pkg/client/injection/kube/informers/factory/filtered"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/injection/sharedmain"
	"knative.dev/pkg/logging"
	"knative.dev/pkg/signals"
)

// What the stock command allows its two controllers when the environment sets no limit.
const stockQPS, stockBurst = 10, 20

func main() {
	config := injection.ParseAndGetRESTConfigOrDie()
	if config.QPS == 0 {
		config.QPS = stockQPS
	}
	if config.Burst == 0 {
		config.Burst = stockBurst
	}

	ctx := filtered.WithSelectors(signals.NewContext(), knativeserving.Selector, knativeeventing.Selector)
	ctx, startInformers := injection.EnableInjectionOrDie(ctx, config)
	log, _ := sharedmain.SetupLoggerOrDie(ctx, "knative-operator")
	ctx = logging.WithLogger(ctx, log)
	sharedmain.CheckK8sClientMinimumVersionOrDie(ctx, log)

	watcher := sharedmain.SetupConfigMapWatchOrDie(ctx, log)
	controllers, _ := sharedmain.ControllersAndWebhooksFromCtors(ctx, watcher,
		knativeserving.NewController, knativeeventing.NewController)
	if err := watcher.Start(ctx.Done()); err != nil {
		log.Fatal(err)
	}
	startInformers()
	if err := controller.StartAll(ctx, controllers...); err != nil {
		log.Fatal(err)
	}
}
