# AKS. Where kubelet serving certificate rotation is on, the cluster's CA is enough: set kubelet.certificate.mount=false.
kubelet:
  certificate:
    path: /etc/kubernetes/certs/kubeletserver.crt
  fallback:
    # The settings are all flags. For pools with a custom kubelet configuration, add
    # {path: /etc/default/kubeletconfig.json, type: File}.
    files: []
