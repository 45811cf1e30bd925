{{- if and .Values.resourceQuota.enabled (hasPrefix "system-" .Values.priorityClassName) }}
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "headroom.metadata" (list . dict) | nindent 2 }}
spec:
  hard:
    pods: {{ int .Values.resourceQuota.pods | quote }}
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [{{ .Values.priorityClassName }}]
{{- end }}
