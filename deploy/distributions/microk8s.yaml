# MicroK8s. Its kubelet runs inside kubelite.
kubelet:
  certificate:
    # Its certificate folder also holds the cluster's CA key, so it is left alone.
    mount: false
  fallback:
    # Keep in step with /var/snap/microk8s/current/args/kubelet.
    args:
      - --root-dir=/var/snap/microk8s/common/var/lib/kubelet
      - --eviction-hard=memory.available<100Mi,nodefs.available<1Gi,imagefs.available<1Gi
networkPolicy:
  egressPorts: [443, 16443, 10250]
