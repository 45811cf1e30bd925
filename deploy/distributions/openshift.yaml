# OpenShift. The constraint below admits the exporter's pod and little else.
kubelet:
  certificate:
    # The kubelets' CA is not the one in the service account. Before installing, copy it:
    #   oc -n openshift-config-managed extract configmap/kubelet-serving-ca --to=.
    #   oc -n headroom create configmap kubelet-serving-ca --from-file=ca-bundle.crt
    mount: false
  fallback:
    files:
      - {path: /etc/kubernetes/kubelet.conf, type: File}
      # Releases whose kubelet has --config-dir also need:
      # - {path: /etc/openshift/kubelet.conf.d, type: Directory}
extraArgs:
  - --kubelet.ca-file=/etc/headroom/kubelet-ca/ca-bundle.crt
extraVolumes:
  - {name: kubelet-ca, configMap: {name: kubelet-serving-ca}}
extraVolumeMounts:
  - {name: kubelet-ca, mountPath: /etc/headroom/kubelet-ca, readOnly: true}
extraObjects:
  - apiVersion: security.openshift.io/v1
    kind: SecurityContextConstraints
    metadata:
      name: '{{ include "headroom.fullname" . }}'
    users:
      - 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "headroom.serviceAccount" . }}'
    allowHostDirVolumePlugin: true
    allowHostIPC: false
    allowHostNetwork: false
    allowHostPID: false
    allowHostPorts: false
    allowPrivilegeEscalation: false
    allowPrivilegedContainer: false
    readOnlyRootFilesystem: true
    requiredDropCapabilities: [ALL]
    runAsUser: {type: MustRunAsNonRoot}
    seLinuxContext: {type: MustRunAs}
    fsGroup: {type: RunAsAny}
    supplementalGroups: {type: RunAsAny}
    seccompProfiles: [runtime/default]
    volumes: [configMap, emptyDir, hostPath, projected, secret]
