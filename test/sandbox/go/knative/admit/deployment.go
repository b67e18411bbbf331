package main

import (
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	network "knative.dev/networking/pkg/config"
	"knative.dev/pkg/logging"
	servingconfig "knative.dev/serving/pkg/apis/config"
	serving "knative.dev/serving/pkg/apis/serving/v1"
	"knative.dev/serving/pkg/deployment"
	"knative.dev/serving/pkg/observability"
	ofconfiguration "knative.dev/serving/pkg/reconciler/configuration/resources"
	revisionconfig "knative.dev/serving/pkg/reconciler/revision/config"
	ofrevision "knative.dev/serving/pkg/reconciler/revision/resources"
	ofservice "knative.dev/serving/pkg/reconciler/service/resources"
)

// Takes an admitted Service through Serving's controllers. It gives nil where they fail to make a Deployment.
func deploymentOf(service *serving.Service, data config) *appsv1.Deployment {
	ctx := withServingConfig(data)
	configuration := ofservice.MakeConfiguration(service.DeepCopy())
	configuration.Generation = 1
	revision := ofconfiguration.MakeRevision(ctx, configuration, time.Now())
	revision.UID = "uid"
	revision.SetDefaults(ctx)

	ofDeployment := map[string]string{"queue-sidecar-image": "queue"}
	maps.Copy(ofDeployment, data["deployment"])
	made, _ := ofrevision.MakeDeployment(revision, &revisionconfig.Config{
		Config:        servingconfig.FromContext(ctx),
		Deployment:    must(deployment.NewConfigFromMap(ofDeployment)),
		Logging:       &logging.Config{},
		Network:       must(network.NewConfigFromMap(data["network"])),
		Observability: must(observability.NewFromMap(data["observability"])),
	})
	return made
}
