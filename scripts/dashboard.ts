// The one source of the Grafana dashboard. Every query aggregates, so that two Prometheus replicas count once.
import {
  type Column,
  count,
  datasource,
  graph,
  layOut,
  type Panel,
  row,
  shares,
  steps,
  table,
} from './dashboard-panels.ts';

const UID = 'headroom';
/** Stands for a forecast of +Inf, so that it can be added to, sorted and given a name. */
const NEVER = 1e9;

const fleet = (family: string, ...matchers: string[]): string =>
  `headroom_${family}{${['cluster="$cluster"', ...matchers].join(', ')}}`;
const node = (family: string, ...matchers: string[]): string => fleet(family, 'node="$node"', ...matchers);

/** containerfs always repeats nodefs or imagefs. */
const DISTINCT = 'signal!~"containerfs.*"';
const MEMORY = 'signal=~".*[mM]emory.available"';

const timeColumn = (expr: string): Column => ({
  title: 'Time to eviction',
  expr,
  settings: {
    unit: 's',
    mappings: [{ type: 'value', options: { [NEVER]: { text: 'not heading there' }, 0: { text: 'now' } } }],
    thresholds: steps('red', [600, 'orange'], [6 * 3600, 'text']),
    'custom.cellOptions': { type: 'color-text' },
  },
});

const ratioColumn = (expr: string): Column => ({
  title: 'Margin',
  expr,
  settings: {
    unit: 'percentunit',
    decimals: 1,
    min: 0,
    max: 1,
    thresholds: steps('red', [0.02, 'orange'], [0.1, 'green']),
    'custom.cellOptions': { type: 'gauge', mode: 'basic' },
  },
});

const SIGNAL_COLUMNS: readonly Column[] = [
  { title: 'Signal', label: 'signal' },
  { title: 'Threshold', label: 'kind' },
];
const POD_COLUMNS: readonly Column[] = [
  { title: 'Namespace', label: 'namespace' },
  { title: 'Pod', label: 'pod' },
];

function fleetPanels(): Panel[] {
  const ratio = `min by (node, signal, kind) (${fleet('eviction_margin_ratio', DISTINCT)})`;
  const forecast = `clamp_max(min by (node, signal, kind) (${fleet('eviction_forecast_seconds', DISTINCT)}), ${NEVER})`;
  // The signal that runs out first; among those that are not running out, the one with the least margin.
  const nearest = `bottomk by (node) (1, (${forecast} or ${ratio} * 0 + ${NEVER}) + ${ratio})`;
  const link = `/d/${UID}?\${__url_time_range}&\${datasource:queryparam}&\${cluster:queryparam}&var-node=\${__value.raw}`;
  return [
    row('Fleet'),
    count(
      { title: 'Nodes', description: 'Nodes whose exporter is scraped.', width: 6 },
      `count(count by (node) (${fleet('build_info')}))`,
      'text',
    ),
    count(
      {
        title: 'Past a threshold',
        description: 'Nodes on which a margin was below zero in the last minute.',
        width: 6,
      },
      `sum(min by (node) (${fleet('eviction_margin_min')}) < bool 0)`,
      'red',
    ),
    count(
      {
        title: 'Due within an hour',
        description: 'Nodes on which a margin is forecast to reach zero within an hour.',
        width: 6,
      },
      `sum(min by (node) (${fleet('eviction_forecast_seconds')}) < bool 3600)`,
      'orange',
    ),
    count(
      {
        title: 'Partly blind',
        description: 'Nodes on which a collector is failing. Run status there to see why.',
        width: 6,
      },
      `sum(min by (node) (${fleet('collector_success')}) == bool 0)`,
      'orange',
    ),
    table(
      {
        title: 'Nodes by time to eviction',
        description:
          'Each node with the signal that runs out first, or else its smallest margin. Click a node to show it below.',
        width: 24,
      },
      [
        { title: 'Node', label: 'node', settings: { links: [{ title: 'Show this node', url: link }] } },
        ...SIGNAL_COLUMNS,
        timeColumn(`${forecast} and ${nearest}`),
        ratioColumn(`${ratio} and ${nearest}`),
      ],
      ['Time to eviction', 'Margin'],
    ),
  ];
}

function ledgerPanel(title: string, resource: string, unit: string): Panel {
  const matcher = `resource="${resource}"`;
  return shares(
    { title, description: 'Capacity, split into what pods may request and what is held back.', width: 8 },
    unit,
    `label_replace(max(${node('node_allocatable', matcher)}), "reservation", "allocatable", "", "") or max by (reservation) (${node('node_reserved', matcher)}) > 0`,
    'reservation',
    { allocatable: 'green', kube: 'blue', system: 'purple', eviction: 'red', hugepages: 'yellow' },
  );
}

function marginPanels(): Panel[] {
  const lowest = (family: string, ...matchers: string[]): string =>
    `min by (signal, kind) (${node(family, DISTINCT, ...matchers)})`;
  const margins = (title: string, unit: string, matcher: string): Panel =>
    graph(
      {
        title,
        description: "Each minute's lowest margin, so that a dip between scrapes shows. The threshold is at zero.",
        width: 8,
      },
      unit,
      {
        '{{signal}} ({{kind}})': `min by (signal, kind) (min_over_time(${node('eviction_margin_min', DISTINCT, matcher)}[$__rate_interval]))`,
      },
    );
  return [
    row('Margins of $node'),
    table(
      {
        title: 'Signals',
        description: 'Margin is a share of capacity. A signal with no hard threshold is measured to exhaustion.',
        width: 14,
      },
      [
        ...SIGNAL_COLUMNS,
        timeColumn(`clamp_max(${lowest('eviction_forecast_seconds')}, ${NEVER})`),
        ratioColumn(lowest('eviction_margin_ratio')),
      ],
      ['Time to eviction', 'Margin'],
    ),
    table(
      {
        title: 'Configuration problems',
        description: "Findings about the kubelet's settings. The status command gives each one's remedy.",
        width: 10,
      },
      [
        { title: 'Severity', label: 'severity' },
        { title: 'Problem', label: 'problem' },
        { title: 'Subject', label: 'subject' },
        {
          title: 'Found',
          expr: `max by (severity, problem, subject) (${node('config_problem')})`,
          settings: { 'custom.hidden': true },
        },
      ],
      ['Severity'],
    ),
    margins('Memory margins', 'bytes', MEMORY),
    margins('Disk margins', 'bytes', 'signal=~".*fs.available"'),
    margins('Inode and pid margins', 'short', 'unit="integer"'),
  ];
}

function victimsPanel(title: string, signal: string): Panel {
  const matcher = `signal=~"${signal}"`;
  const first = `min by (signal, namespace, pod) (${node('pod_eviction_rank', matcher)}) <= 10`;
  const above = `max by (signal, namespace, pod) (${node('pod_usage_above_request_bytes', matcher)}) and (${first})`;
  return table(
    { title, description: 'The first ten pods in the order in which the kubelet would evict them.', width: 12 },
    [
      { title: 'Rank', expr: first },
      ...POD_COLUMNS,
      { title: 'Above request', expr: above, settings: { unit: 'bytes' } },
      { title: 'Signal', label: 'signal' },
    ],
    ['Signal', 'Rank'],
  );
}

function reservationPanel(title: string, resource: string, unit: string): Panel {
  const matcher = `resource="${resource}"`;
  return graph(
    {
      title,
      description:
        'What runs outside pods, against kubeReserved plus systemReserved. The recommendation covers the observed peak.',
      width: 12,
    },
    unit,
    {
      'used: {{reservation}}': `max by (reservation) (${node('reservation_used', matcher)})`,
      reserved: `sum(max by (reservation) (${node('node_reserved', matcher, 'reservation=~"kube|system"')}))`,
      recommended: `max(${node('reservation_recommended', matcher, 'reservation="total"')})`,
    },
  );
}

function labelVariable(name: string, label: string, selector: string): Readonly<Record<string, unknown>> {
  return { type: 'query', name, label, datasource, query: `label_values(${selector}, ${name})`, refresh: 2, sort: 1 };
}

export function dashboard(): Readonly<Record<string, unknown>> {
  return {
    uid: UID,
    title: 'Node headroom',
    description: 'How far each node is from eviction, and which pods go first.',
    tags: ['kubernetes', 'headroom'],
    schemaVersion: 39,
    editable: true,
    graphTooltip: 1,
    refresh: '30s',
    time: { from: 'now-3h', to: 'now' },
    templating: {
      list: [
        { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
        // With no cluster label this is empty, and cluster="" matches every series.
        labelVariable('cluster', 'Cluster', 'headroom_build_info'),
        labelVariable('node', 'Node', fleet('build_info')),
      ],
    },
    panels: layOut([
      ...fleetPanels(),
      row('Capacity of $node'),
      ledgerPanel('CPU cores', 'cpu', 'none'),
      ledgerPanel('Memory', 'memory', 'bytes'),
      ledgerPanel('Ephemeral storage', 'ephemeral_storage', 'bytes'),
      ...marginPanels(),
      row('Who goes first on $node'),
      victimsPanel('For memory', 'memory.available'),
      victimsPanel('For disk', '(node|image)fs.available'),
      row('Reservations of $node'),
      reservationPanel('Memory outside pods', 'memory', 'bytes'),
      reservationPanel('CPU cores outside pods', 'cpu', 'none'),
    ]),
  };
}
