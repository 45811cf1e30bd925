{{- if .Values.podMonitor.enabled }}
{{- $targetLabels := dict "job" "headroom-exporter" }}
{{- if .Values.cadvisorCompatible.enabled }}
{{- $targetLabels = merge dict .Values.cadvisorCompatible.targetLabels $targetLabels }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "headroom.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "headroom.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {{- $endpoint := dict
        "port" "metrics"
        "scheme" (ternary "https" "http" (and (ne .Values.webConfig.existingSecret "") .Values.webConfig.tls))
        "interval" .Values.podMonitor.interval
        "scrapeTimeout" .Values.podMonitor.scrapeTimeout }}
      {{- merge dict .Values.podMonitor.endpoint $endpoint | toYaml | nindent 6 }}
      honorLabels: true
      relabelings:
        # The operator adds the exporter pod's own names. They would attach to every series that has none.
        - action: labeldrop
          regex: namespace|pod|container|endpoint
        {{- range list "instance" "node" }}
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: {{ . }}
        {{- end }}
        {{- range $name, $value := $targetLabels }}
        - action: replace
          targetLabel: {{ quote $name }}
          replacement: {{ include "headroom.text" $value | quote }}
        {{- end }}
        {{- with .Values.podMonitor.relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
