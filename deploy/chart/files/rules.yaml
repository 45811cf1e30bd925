# Written by `headroom-exporter rules`. To change it, edit the settings file and run that again.
groups:
  - name: headroom.fast
    interval: 15s
    rules:
      - alert: HeadroomEvictionImminent
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_seconds{outcome="eviction"}[5m]) < 900
          )
        labels:
          severity: critical
        annotations:
          summary: The kubelet is about to evict pods.
          description: '{{ $labels.signal }} on {{ $labels.node }} is heading for eviction.{{ with printf "headroom_risk_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_seconds{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Time left: {{ if lt .Value 1.0 }}next to none{{ else if gt .Value 1e15 }}unknown, as the fall has paused{{ else }}{{ .Value | humanizeDuration | reReplaceAll "^([^ ]+ [^ ]+) .*" "$1" | reReplaceAll " 0[hms]" "" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} First to be evicted: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomevictionimminent
      - alert: HeadroomOutOfMemoryImminent
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_seconds{signal="kernelMemory.available"}[5m]) < 900
          )
        labels:
          severity: critical
        annotations:
          summary: The kernel is about to run out of memory before the kubelet acts.
          description: '{{ $labels.signal }} on {{ $labels.node }} is heading for an OOM kill.{{ with printf "headroom_risk_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_seconds{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Time left: {{ if lt .Value 1.0 }}next to none{{ else if gt .Value 1e15 }}unknown, as the fall has paused{{ else }}{{ .Value | humanizeDuration | reReplaceAll "^([^ ]+ [^ ]+) .*" "$1" | reReplaceAll " 0[hms]" "" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Growing fastest: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomoutofmemoryimminent
      - alert: HeadroomExhaustionImminent
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_seconds{outcome="exhaustion", signal!="kernelMemory.available"}[5m]) < 900
          )
        labels:
          severity: critical
        annotations:
          summary: A resource with no eviction threshold is about to run out.
          description: '{{ $labels.signal }} on {{ $labels.node }} is running out, with no threshold to stop it.{{ with printf "headroom_risk_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_seconds{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Time left: {{ if lt .Value 1.0 }}next to none{{ else if gt .Value 1e15 }}unknown, as the fall has paused{{ else }}{{ .Value | humanizeDuration | reReplaceAll "^([^ ]+ [^ ]+) .*" "$1" | reReplaceAll " 0[hms]" "" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Look first at: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomexhaustionimminent
      - alert: HeadroomThresholdCrossed
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_crossed_margin{consequence="eviction"}[5m])
          )
        labels:
          severity: critical
        annotations:
          summary: An eviction threshold was crossed.
          description: '{{ $labels.signal }} on {{ $labels.node }} crossed its eviction threshold.{{ with printf "headroom_risk_crossed_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin fell to {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} First to be evicted: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomthresholdcrossed
      - alert: HeadroomSoftThresholdCrossed
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_crossed_margin{consequence="grace"}[5m])
          )
        labels:
          severity: warning
        annotations:
          summary: A soft eviction threshold was crossed.
          description: '{{ $labels.signal }} on {{ $labels.node }} crossed its soft threshold, which evicts after a grace period.{{ with printf "headroom_risk_crossed_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin fell to {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} First to be evicted: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomsoftthresholdcrossed
      - alert: HeadroomImagesCrossedThreshold
        expr: |-
          min by (cluster, node, signal) (
            min_over_time(headroom_risk_crossed_margin{consequence="image_gc"}[5m])
          )
        labels:
          severity: info
        annotations:
          summary: A disk crossed its threshold, and deleting unused images may clear it.
          description: '{{ $labels.signal }} on {{ $labels.node }} crossed its threshold, and the kubelet will delete unused images before it evicts.{{ with printf "headroom_risk_crossed_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin fell to {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} First to be evicted: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroomimagescrossedthreshold
  - name: headroom.slow
    interval: 1m
    rules:
      - record: instance_node:headroom_build_info:known
        expr: |-
          group by (cluster, job, instance, node) (headroom_build_info)
          or on (cluster, job, instance)
          (instance_node:headroom_build_info:known and on (cluster, job, instance) up)
      - record: node:headroom_margin_shrinking:holds
        expr: |-
          min by (cluster, node, signal) (
            headroom_risk_seconds < 7200
          )
      - alert: HeadroomMarginShrinking
        expr: |-
          node:headroom_margin_shrinking:holds
          or
          (last_over_time(node:headroom_margin_shrinking:holds[15m]) and on (cluster, node, signal) ALERTS{alertname="HeadroomMarginShrinking", alertstate="firing"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A margin is falling steadily towards zero.
          description: '{{ $labels.signal }} on {{ $labels.node }} is falling steadily.{{ with printf "headroom_risk_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[15m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_seconds{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[15m])" | query }}{{ with sortByLabel "signal" . | first }} Time left: {{ if lt .Value 1.0 }}next to none{{ else if gt .Value 1e15 }}unknown, as the fall has paused{{ else }}{{ .Value | humanizeDuration | reReplaceAll "^([^ ]+ [^ ]+) .*" "$1" | reReplaceAll " 0[hms]" "" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[15m])" | query }}{{ with sortByLabel "signal" . | first }} Look first at: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroommarginshrinking
      - record: node:headroom_margin_low:holds
        expr: |-
          min by (cluster, node, signal) (
            headroom_risk_margin_ratio < 0.05
            and on (cluster, node, signal)
            headroom_risk_margin < 10737418240
          )
      - alert: HeadroomMarginLow
        expr: |-
          node:headroom_margin_low:holds
          or
          (last_over_time(node:headroom_margin_low:holds[5m]) and on (cluster, node, signal) ALERTS{alertname="HeadroomMarginLow", alertstate="firing"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Little margin is left.
          description: '{{ $labels.signal }} on {{ $labels.node }} has little room left.{{ with printf "headroom_risk_margin{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}{{ with printf "headroom_risk_pod_info{cluster=%q,node=%q,signal=%q}" $labels.cluster $labels.node $labels.signal | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} Look first at: {{ .Labels.namespace }}/{{ .Labels.pod }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroommarginlow
      - record: node:headroom_reservation_exceeded:holds
        expr: |-
          min by (cluster, node, resource) (
            headroom_reservation_used_ratio{resource="memory", reservation="total"} > 1
          )
      - alert: HeadroomReservationExceeded
        expr: |-
          node:headroom_reservation_exceeded:holds
          or
          (last_over_time(node:headroom_reservation_exceeded:holds[5m]) and on (cluster, node, resource) ALERTS{alertname="HeadroomReservationExceeded", alertstate="firing"})
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: What runs outside pods uses more memory than is reserved for it.
          description: What runs outside pods on {{ $labels.node }} uses more {{ $labels.resource }} than kubeReserved and systemReserved set aside, so pods cannot have all that is allocatable.
          runbook_url: docs/runbooks.md#headroomreservationexceeded
      - record: node:headroom_pod_near_storage_limit:holds
        expr: |-
          min by (cluster, node, namespace, pod, limit, container, volume) (
            headroom_pod_margin_ratio{limit!="container_memory"} < 0.1
          )
      - alert: HeadroomPodNearStorageLimit
        expr: |-
          node:headroom_pod_near_storage_limit:holds
          or
          (last_over_time(node:headroom_pod_near_storage_limit:holds[5m]) and on (cluster, node, namespace, pod, limit, container, volume) ALERTS{alertname="HeadroomPodNearStorageLimit", alertstate="firing"})
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A pod is close to a storage limit that evicts it.
          description: '{{ $labels.namespace }}/{{ $labels.pod }} on {{ $labels.node }} is close to its {{ $labels.limit }} limit.{{ with printf "headroom_pod_margin_bytes{cluster=%q,node=%q,namespace=%q,pod=%q,limit=%q,container=%q,volume=%q}" $labels.cluster $labels.node $labels.namespace $labels.pod $labels.limit $labels.container $labels.volume | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }} The margin is {{ if eq .Labels.unit "integer" }}{{ printf "%.0f" .Value }}{{ else }}{{ .Value | humanize1024 | reReplaceAll "([a-zA-Z]*)$" " ${1}B" | reReplaceAll "ki" "Ki" }}{{ end }}.{{ end }}{{ end }}'
          runbook_url: docs/runbooks.md#headroompodnearstoragelimit
      - record: node:headroom_config_problem:holds
        expr: |-
          min by (cluster, node, problem, subject) (
            headroom_config_problem{severity="critical", problem!="settings_unknown"}
          )
      - alert: HeadroomConfigProblem
        expr: |-
          node:headroom_config_problem:holds
          or
          (last_over_time(node:headroom_config_problem:holds[5m]) and on (cluster, node, problem, subject) ALERTS{alertname="HeadroomConfigProblem", alertstate="firing"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The kubelet's configuration has a serious problem.
          description: The kubelet on {{ $labels.node }} has the problem {{ $labels.problem }}. The exporter's status page gives the remedy.
          runbook_url: docs/runbooks.md#headroomconfigproblem
      - record: node:headroom_figures_disagree:holds
        expr: |-
          min by (cluster, node, signal) (
            headroom_eviction_signal_deviation_ratio > 0.02
            and on (cluster, node, signal)
            headroom_risk_margin
          )
      - alert: HeadroomFiguresDisagree
        expr: |-
          node:headroom_figures_disagree:holds
          or
          (last_over_time(node:headroom_figures_disagree:holds[5m]) and on (cluster, node, signal) ALERTS{alertname="HeadroomFiguresDisagree", alertstate="firing"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The exporter's figures disagree with the kubelet's.
          description: "{{ $labels.signal }} on {{ $labels.node }} has differed from the kubelet's reading over several polls{{ with printf \"headroom_eviction_signal_deviation_ratio{cluster=%q,node=%q,signal=%q}\" $labels.cluster $labels.node $labels.signal | printf \"%[1]s or on () last_over_time(%[1]s[5m])\" | query }}{{ with sortByLabel \"signal\" . | first }}, now by {{ .Value | humanizePercentage }} of its capacity{{ end }}{{ end }}, so its margin may be wrong."
          runbook_url: docs/runbooks.md#headroomfiguresdisagree
      - record: node:headroom_settings_unknown:holds
        expr: |-
          min by (cluster, node) (
            headroom_config_problem{problem="settings_unknown"}
          )
      - alert: HeadroomSettingsUnknown
        expr: |-
          node:headroom_settings_unknown:holds
          or
          (last_over_time(node:headroom_settings_unknown:holds[5m]) and on (cluster, node) ALERTS{alertname="HeadroomSettingsUnknown", alertstate="firing"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The exporter cannot read the kubelet's settings.
          description: The eviction thresholds of {{ $labels.node }} are unknown, so only exhaustion is watched. Grant the exporter get on nodes/configz, or give it the kubelet's arguments after --.
          runbook_url: docs/runbooks.md#headroomsettingsunknown
      - record: node:headroom_exporter_blind:holds
        expr: |-
          min by (cluster, node) (
            headroom_eviction_signal_unreadable
          )
      - alert: HeadroomExporterBlind
        expr: |-
          node:headroom_exporter_blind:holds
          or
          (last_over_time(node:headroom_exporter_blind:holds[5m]) and on (cluster, node) ALERTS{alertname="HeadroomExporterBlind", alertstate="firing"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The exporter cannot read an eviction signal.
          description: The exporter on {{ $labels.node }} cannot read every signal{{ with printf "headroom_eviction_signal_unreadable{cluster=%q,node=%q}" $labels.cluster $labels.node | printf "%[1]s or on () last_over_time(%[1]s[5m])" | query }}{{ with sortByLabel "signal" . | first }}, starting with {{ .Labels.signal }}{{ end }}{{ end }}. Its log names the path and the remedy.
          runbook_url: docs/runbooks.md#headroomexporterblind
      - alert: HeadroomExporterDown
        expr: |-
          group by (cluster, node) (
            (instance_node:headroom_build_info:known and on (cluster, job, instance) up == 0)
            or
            (up{node!=""} == 0 and on (cluster, job) headroom_build_info unless on (cluster, job) (up == 1 unless on (cluster, job, instance) headroom_build_info))
          )
          unless on (cluster, node) headroom_build_info
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Prometheus cannot scrape the exporter.
          description: The exporter on {{ $labels.node }} does not answer, so its margins are not watched here.
          runbook_url: docs/runbooks.md#headroomexporterdown
      - alert: HeadroomDirectAlertsFailing
        expr: max by (cluster, node) (headroom_alertmanager_failing_peers > 0)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The exporter cannot reach an Alertmanager.
          description: The exporter on {{ $labels.node }} cannot post to every Alertmanager. Its log says why.
          runbook_url: docs/runbooks.md#headroomdirectalertsfailing
