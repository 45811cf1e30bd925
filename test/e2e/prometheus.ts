import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { startPrometheus } from '../support/prometheus.ts';
import { type Cluster, NAMESPACE } from './cluster.ts';

/** Prometheus with the shipped scrape job and rules. It runs outside the cluster, so it goes through the API server. */
export function startClusterPrometheus({ address }: Cluster) {
  const [job] = parse(readFileSync('deploy/prometheus/scrape-config.yaml', 'utf8')).scrape_configs;
  job.scrape_interval = '5s';
  job.kubernetes_sd_configs[0].api_server = `http://${address}`;
  job.relabel_configs.push(
    { target_label: '__address__', replacement: address },
    {
      source_labels: ['__meta_kubernetes_pod_name', '__meta_kubernetes_pod_container_port_number'],
      separator: ':',
      target_label: '__metrics_path__',
      replacement: `/api/v1/namespaces/${NAMESPACE}/pods/$1/proxy/metrics`,
    },
  );
  return startPrometheus({
    // Debian's build has no Kubernetes discovery.
    binary: process.env.PROMETHEUS_WITH_KUBERNETES ?? 'prometheus',
    config: { scrape_configs: [job], rule_files: [resolve('alerts/rules.yaml')] },
  });
}
