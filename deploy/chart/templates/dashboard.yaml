{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "headroom.fullname" . | printf "%s-dashboard" | quote }}
  namespace: {{ default .Release.Namespace .Values.dashboard.namespace | quote }}
  labels:
    {{- include "headroom.labels" (list . .Values.dashboard.labels) | nindent 4 }}
  {{- with .Values.dashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  headroom.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
