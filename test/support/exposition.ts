// The text format 0.0.4: https://prometheus.io/docs/instrumenting/exposition_formats/

export type Labels = Record<string, string>;

export interface Series {
  name: string;
  labels: Labels;
  value: number;
  timestamp: number | undefined;
}

const LABEL = /([a-zA-Z_]\w*)="((?:[^"\\\n]|\\["\\n])*)"/g;
const SAMPLE = /^([a-zA-Z_:][\w:]*)(?:\{([^\n]*)\})? ([-+]?(?:[\d.]+(?:e[-+]?\d+)?|Inf)|NaN)(?: (-?\d+))?$/i;

function parseSeries(line: string): Series {
  const [, name, list = '', value = '', timestamp] = SAMPLE.exec(line) ?? [];
  const pairs = [...list.matchAll(LABEL)];
  const labels = Object.fromEntries(
    pairs.map(([, key, text = '']) => [key, text.replace(/\\(.)/g, (_, next) => (next === 'n' ? '\n' : next))]),
  );
  if (!name || pairs.map(([pair]) => pair).join() !== list || Object.keys(labels).length !== pairs.length)
    throw new Error(`not a valid sample: ${line}`);
  return {
    name,
    labels,
    value: Number(value.replace('Inf', 'Infinity')),
    timestamp: timestamp ? +timestamp : undefined,
  };
}

/** A series' identity to Prometheus, for which an empty label is no label. */
export function seriesKey({ name, labels }: Pick<Series, 'name' | 'labels'>) {
  const pairs = Object.entries(labels).filter(([, value]) => value !== '');
  const texts = pairs.map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${name}{${texts.sort().join()}}`;
}

/** Throws on a line that is not in the format. */
export function parseExposition(text: string) {
  const lines = text.split('\n');
  const series = lines.filter((line) => line !== '' && !line.startsWith('#')).map(parseSeries);
  const types = new Map(
    lines.filter((line) => line.startsWith('# TYPE ')).map((line) => line.split(' ').slice(2) as [string, string]),
  );
  /** The series of a family that have these labels, among others. */
  const select = (name: string, labels: Labels = {}) =>
    series.filter((one) => one.name === name && Object.entries(labels).every(([k, v]) => one.labels[k] === v));
  /** The value of the one series that matches, or undefined when none does. */
  const value = (name: string, labels: Labels = {}) => {
    const found = select(name, labels);
    if (found.length > 1) throw new Error(`${found.length} series match ${seriesKey({ name, labels })}`);
    return found[0]?.value;
  };
  /** The distinct values of a label in a family, sorted. */
  const labelValues = (name: string, label: string, labels: Labels = {}) =>
    [...new Set(select(name, labels).map((one) => one.labels[label] ?? ''))].sort();
  return { text, series, types, select, value, labelValues };
}

export type Exposition = ReturnType<typeof parseExposition>;

/** Breaches of the rules that hold for every scrape of ours. */
export function breaches({ series, types }: Exposition) {
  const found: string[] = [];
  const seen = new Set<string>();
  const labelNames = new Map<string, string>();
  for (const one of series) {
    const key = seriesKey(one);
    const names = Object.keys(one.labels).sort().join();
    if (seen.has(key)) found.push(`duplicate: ${key}`);
    if ((labelNames.get(one.name) ?? names) !== names) found.push(`other label names than its family's: ${key}`);
    if (one.timestamp !== undefined) found.push(`has a timestamp: ${key}`);
    if (Number.isNaN(one.value)) found.push(`is not a number: ${key}`);
    if (types.get(one.name) === 'counter' && one.value < 0) found.push(`a negative counter: ${key}`);
    if (/^(headroom|container)_/.test(one.name) && !one.labels.node) found.push(`has no node: ${key}`);
    seen.add(key);
    labelNames.set(one.name, names);
  }
  return found;
}
