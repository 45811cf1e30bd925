# EKS on Amazon Linux 2023 or Amazon Linux 2.
kubelet:
  certificate:
    # The cluster's CA signs the serving certificate.
    mount: false
  fallback:
    files:
      # config.json and config.json.d, or kubelet-config.json on Amazon Linux 2.
      - {path: /etc/kubernetes/kubelet, type: Directory}
