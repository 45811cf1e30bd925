# Routing and inhibition for headroom-exporter's alerts. Fill in the pager and tickets receivers, or merge the
# routes and the inhibit rules into your own configuration.
route:
  receiver: tickets
  group_by: [cluster, node, alertname]
  routes:
    # A page may have under a minute of lead, and none of it is spent waiting for company.
    - receiver: pager
      matchers: ['alertname =~ "Headroom.+"', 'severity = "critical"']
      group_by: [cluster, node, signal]
      group_wait: 0s
      group_interval: 30s
      repeat_interval: 4h
    # Context only: it shows in Alertmanager and notifies nobody.
    - receiver: context
      matchers: ['alertname =~ "Headroom.+"', 'severity = "info"']
    # The wait lets a direct alert, or a page, arrive in time to mute a warning.
    - receiver: tickets
      matchers: ['alertname =~ "Headroom.+"']
      group_by: [cluster, node]
      group_wait: 90s
      group_interval: 5m
      repeat_interval: 24h

inhibit_rules:
  # A direct alert mutes its twin from Prometheus. Both must carry the same cluster label, or none.
  - source_matchers: ['alertname =~ "Headroom.+"', 'via = "direct"']
    target_matchers: ['alertname =~ "Headroom.+"', 'via != "direct"']
    equal: [alertname, cluster, node, signal, resource, problem, subject, namespace, pod, limit, container, volume]
  # A page mutes the warnings about the same signal on the same node.
  - source_matchers: ['alertname =~ "Headroom.+"', 'severity = "critical"', 'signal != ""']
    target_matchers: ['alertname =~ "Headroom.+"', 'severity =~ "warning|info"']
    equal: [cluster, node, signal]
  # The three memory signals fall together, so a page about one mutes the warnings about all.
  - source_matchers: ['alertname =~ "Headroom.+"', 'severity = "critical"', 'signal =~ ".*[mM]emory.available"']
    target_matchers: ['alertname =~ "Headroom.+"', 'severity =~ "warning|info"', 'signal =~ ".*[mM]emory.available"']
    equal: [cluster, node]

receivers:
  - name: pager
  - name: tickets
  - name: context
