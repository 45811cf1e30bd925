# Bottlerocket. If SELinux denies the file before 1.33, give the node's settings in kubelet.fallback.args.
kubelet:
  certificate:
    # The cluster's CA signs the serving certificate.
    mount: false
  fallback:
    files:
      - {path: /etc/kubernetes/kubelet/config, type: File}
