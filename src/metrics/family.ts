import type { Report } from '../model/report.ts';

export type Labels = Readonly<Record<string, string>>;

/** One series, in the shape that prom-client renders. Its label set is the union of the two records. */
export interface Series {
  /** `node` and the labels of the thing measured. One object serves many families, so its text is built once. */
  readonly sharedLabels: Labels;
  readonly labels: Labels;
  readonly value: number;
}

export interface Family<Source = Report> {
  readonly name: string;
  readonly help: string;
  readonly type: 'gauge' | 'counter';
  /** Besides `node`. */
  readonly labelNames: readonly string[];
  series(source: Source): Series[];
}

type Values<Name extends string> = Readonly<Record<Name, string>>;

/** Adds a series. Every declared label must be given, other properties are ignored, and `undefined` adds nothing. */
export type Emit<Label extends string, Detail extends string = never> = (
  subject: Values<Label>,
  value: number | undefined,
  ...details: [Detail] extends [never] ? [] : [details: Values<Detail>]
) => void;

export interface Definition<Source, Label extends string, Detail extends string> {
  readonly name: string;
  readonly help: string;
  /** The labels of the thing measured. */
  readonly labels: readonly Label[];
  /** Labels that tell apart several series of one thing, such as a container's network interfaces. */
  readonly details?: readonly Detail[];
  readonly collect: (source: Source, emit: Emit<NoInfer<Label>, NoInfer<Detail>>) => void;
}

interface LabelSet {
  readonly labels: Labels;
  /** Equal only for equal values. */
  readonly key: string;
}

const NO_DETAILS: LabelSet = { labels: {}, key: '' };

function labelSet(names: readonly string[], values: Labels, labels: Record<string, string>): LabelSet {
  let key = '';
  for (const name of names) {
    // Lone surrogates all become U+FFFD on the wire, so they must do so before duplicates are looked for.
    const value = (values[name] ?? '').toWellFormed();
    labels[name] = value;
    key += `${value.length}:${value}`;
  }
  return { labels, key };
}

/** Subjects are immutable, so one that outlives a scrape, as a container does, has its label set built once. */
const subjects = new WeakMap<Labels, LabelSet & { readonly names: readonly string[] }>();

function subjectSet(names: readonly string[], subject: Labels, node: string): LabelSet {
  const known = subjects.get(subject);
  if (known?.names === names && known.labels.node === node) return known;
  const { labels, key } = labelSet(names, subject, { node });
  const built = { labels, key, names };
  subjects.set(subject, built);
  return built;
}

function family(type: Family['type']) {
  return <
    Source extends { readonly node: string } = Report,
    const Label extends string = never,
    const Detail extends string = never,
  >(
    definition: Definition<Source, Label, Detail>,
  ): Family<Source> => {
    const { name, help, labels, details } = definition;
    const series = (source: Source): Series[] => {
      const all: Series[] = [];
      const seen = new Set<string>();
      const emit = (subject: Labels, value: number | undefined, detailValues?: Labels): void => {
        if (value === undefined || Number.isNaN(value)) return;
        const shared = subjectSet(labels, subject, source.node);
        const own = details ? labelSet(details, detailValues ?? {}, {}) : NO_DETAILS;
        // The first of two equal label sets stands: Prometheus would reject the second.
        if (seen.add(shared.key + own.key).size === all.length) return;
        all.push({ sharedLabels: shared.labels, labels: own.labels, value });
      };
      definition.collect(source, emit as Emit<Label, Detail>);
      return all;
    };
    return { name, help, type, labelNames: [...labels, ...(details ?? [])], series };
  };
}

/** The only two ways to define a metric. Label names are fixed here, whatever `collect` emits. */
export const gauge = family('gauge');
export const counter = family('counter');
