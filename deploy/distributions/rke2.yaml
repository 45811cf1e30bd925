# RKE2. Its kubelet's files are for root alone.
kubelet:
  certificate:
    # The cluster's CA signs the serving certificate.
    mount: false
  fallback:
    # The distribution's own settings. Add each kubelet-arg that you have set.
    args:
      - --eviction-hard=imagefs.available<5%,nodefs.available<5%
      - --eviction-minimum-reclaim=imagefs.available=10%,nodefs.available=10%
