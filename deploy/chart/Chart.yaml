apiVersion: v2
name: headroom-exporter
description: Prometheus exporter and alerting sidecar that shows how far each node is from eviction
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
keywords: [prometheus, exporter, kubelet, eviction]
annotations:
  artifacthub.io/license: Apache-2.0
