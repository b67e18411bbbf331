// The program of this folder's Pulumi project: stack config in, Knative out.
const { KnativeStack } = require("./dist");
const { argsFromConfig } = require("./dist/stack/install/config");

const knative = new KnativeStack("knative", argsFromConfig());

module.exports = {
  operatorVersion: knative.operatorVersion,
  servingVersion: knative.servingVersion,
  eventingVersion: knative.eventingVersion,
  operatorNamespace: knative.operatorNamespace,
  servingNamespace: knative.servingNamespace,
  eventingNamespace: knative.eventingNamespace,
  ingressClass: knative.ingressClass,
  ingressIp: knative.ingressIp,
  ingressHostname: knative.ingressHostname,
};
