{{/* "true" where the kubelets know the rights nodes/configz and nodes/pods, else empty. */}}
{{- define "headroom.narrowRights" -}}
{{- $setting := toString .Values.kubelet.configz }}
{{- if or (eq $setting "true") (and (eq $setting "auto") (semverCompare ">=1.33.0-0" .Capabilities.KubeVersion.Version)) -}}
true
{{- end }}
{{- end }}

{{/* Where the kubelet's settings will come from, as in headroom_config_info{source}. */}}
{{- define "headroom.source" -}}
{{- if .Values.kubelet.args -}}
arguments
{{- else if or (include "headroom.narrowRights" .) .Values.rbac.nodesProxy -}}
configz
{{- else if .Values.kubelet.fallback.args -}}
arguments
{{- else -}}
process
{{- end }}
{{- end }}

{{/* Every host path that the pod sees, each under /host. */}}
{{- define "headroom.hostMounts" -}}
- {name: sys, path: /sys, type: Directory}
{{- if .Values.kubelet.certificate.mount }}
{{- /* The folder and not the file, which may be missing or be replaced. Its keys are readable by root alone. */}}
- {name: kubelet-certificate, path: {{ dir .Values.kubelet.certificate.path | quote }}, type: DirectoryOrCreate}
{{- end }}
{{- $others := .Values.hostMounts.extra }}
{{- if eq (include "headroom.source" .) "process" }}
{{- $others = concat (list (dict "path" "/proc" "type" "Directory")) .Values.kubelet.fallback.files $others }}
{{- end }}
{{- range $index, $mount := uniq $others }}
- {name: host-{{ $index }}, path: {{ $mount.path | quote }}, type: {{ $mount.type }}, propagation: {{ $.Values.hostMounts.propagation }}}
{{- end }}
{{- end }}

{{- define "headroom.args" -}}
- --web.listen-address=:{{ .Values.port }}
- --path.rootfs=/host
- --log.level={{ .Values.logLevel }}
{{- with .Values.kubelet.certificate }}
{{- if and .mount (ne .path "/var/lib/kubelet/pki/kubelet.crt") }}
- --kubelet.ca-file=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt
- {{ printf "--kubelet.ca-file=/host%s" .path | quote }}
{{- end }}
{{- end }}
{{- with .Values.exportedPodLabels }}
- {{ printf "--pod-labels=%s" (join "," .) | quote }}
{{- end }}
{{- if .Values.cadvisorCompatible.enabled }}
- --cadvisor-compatible
{{- end }}
{{- if .Values.webConfig.existingSecret }}
- --web.config.file=/etc/headroom/web/web-config.yaml
{{- end }}
{{- range .Values.alertmanager.urls }}
- {{ printf "--alertmanager.url=%s" . | quote }}
{{- end }}
{{- range $name, $value := .Values.alertmanager.labels }}
- {{ printf "--alertmanager.label=%s=%s" $name (include "headroom.text" $value) | quote }}
{{- end }}
{{- if .Values.alertmanager.existingSecret }}
- --alertmanager.config.file=/etc/headroom/alertmanager/client.yaml
{{- end }}
{{- if .Values.alertSettings }}
- --alerts.config.file=/etc/headroom/alerts/settings.yaml
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- if eq (include "headroom.source" .) "arguments" }}
- --
{{- range default .Values.kubelet.fallback.args .Values.kubelet.args }}
- {{ quote . }}
{{- end }}
{{- end }}
{{- end }}
