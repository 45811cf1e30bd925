import {
  type Alert,
  type AlertSettings,
  annotationsOf,
  type Comparison,
  FAST_SECONDS,
  isSlow,
  SLOW_SECONDS,
  type Wording,
} from './alert.ts';
import { TARGET_RECORD, targetExpression } from './definitions.ts';
import { FORMATS } from './formats.ts';

const HEADER = '# Written by `headroom-exporter rules`. To change it, edit the settings file and run that again.\n';

function duration(seconds: number): string {
  return seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

function comparisonText({ family, matchers = [], test }: Comparison): string {
  const selector = matchers.map(({ label, operator, value }) => `${label}${operator}"${value}"`).join(', ');
  return `${family.name}${selector && `{${selector}}`}${test ? ` ${test.operator} ${test.threshold}` : ''}`;
}

/** Aggregating drops `instance` and `pod`, so that an alert outlives the exporter's pod. */
function expression(alert: Alert, kept: readonly string[]): string {
  if ('expression' in alert) return alert.expression(kept);
  const labels = [...kept, 'node', ...alert.by].join(', ');
  return `min by (${labels}) (\n  ${alert.when.map(comparisonText).join(`\n  and on (${labels})\n  `)}\n)`;
}

/** Changing figures are looked up when the text is written. As labels they would make a new alert each time. */
function templates(alert: Alert, kept: readonly string[]): Wording {
  return {
    label: (name) => `{{ $labels.${name} }}`,
    lookUp: (before, family, format, after) => {
      const labels = [...kept, 'node', ...alert.by.filter((name) => family.labelNames.includes(name))];
      const selector = `${family.name}{${labels.map((name) => `${name}=%q`).join(',')}}`;
      const query = `printf "${selector}" ${labels.map((name) => `$labels.${name}`).join(' ')} | query`;
      return `{{ with ${query} }}{{ with sortByLabel "signal" . | first }}${before}${FORMATS[format].template}${after}{{ end }}{{ end }}`;
    },
  };
}

function rule(alert: Alert, settings: AlertSettings): object {
  return {
    alert: alert.name,
    expr: expression(alert, settings.keepLabels),
    for: alert.waitSeconds ? duration(alert.waitSeconds) : undefined,
    keep_firing_for: alert.holdSeconds ? duration(alert.holdSeconds) : undefined,
    labels: { severity: alert.severity },
    annotations: annotationsOf(alert, settings, templates(alert, settings.keepLabels)),
  };
}

/** The Prometheus rule file. */
export async function renderRules(settings: AlertSettings): Promise<string> {
  const { stringify } = await import('yaml');
  const rules = (slow: boolean): object[] =>
    settings.alerts.filter((alert) => isSlow(alert) === slow).map((alert) => rule(alert, settings));
  const record = { record: TARGET_RECORD, expr: targetExpression(settings.keepLabels) };
  const groups = [
    { name: 'headroom.fast', interval: duration(FAST_SECONDS), rules: rules(false) },
    { name: 'headroom.slow', interval: duration(SLOW_SECONDS), rules: [record, ...rules(true)] },
  ];
  return HEADER + stringify({ groups: groups.filter((group) => group.rules.length > 0) }, { lineWidth: 0 });
}
