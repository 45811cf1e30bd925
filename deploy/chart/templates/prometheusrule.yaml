{{- if .Values.prometheusRule.enabled }}
{{- if and .Values.alertSettings (not .Values.prometheusRule.rules) }}
{{- fail "alertSettings is set, and the built-in rules would not follow it. Run `headroom-exporter rules --alerts.config.file FILE > rules.yaml` and add --set-file prometheusRule.rules=rules.yaml" }}
{{- end }}
{{- $rules := default (.Files.Get "files/rules.yaml") .Values.prometheusRule.rules | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "headroom.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    {{- required "prometheusRule.rules is not a rule file: give its content, with --set-file" $rules.groups | toYaml | nindent 4 }}
{{- end }}
