# Talos. It enforces Pod Security by default, so label the namespace before installing.
# If the file is not readable before 1.33, give the node's settings in kubelet.fallback.args.
kubelet:
  fallback:
    files:
      - {path: /etc/kubernetes/kubelet.yaml, type: File}
