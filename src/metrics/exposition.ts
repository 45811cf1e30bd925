import { createRequire } from 'node:module';
import type { Metric, Registry } from 'prom-client';
import type { Report } from '../model/report.ts';
import type { Family } from './family.ts';

// prom-client's index loads clustering and a push client, and its default metrics run a timer every 10 ms and watch
// each garbage collection. The parts that we use are loaded by themselves.
const require = createRequire(import.meta.url);
const PROCESS_METRICS = [
  'processCpuTotal',
  'processStartTime',
  'osMemoryHeap',
  'processOpenFileDescriptors',
  'processMaxFileDescriptors',
  'heapSizeAndUsed',
];

/** Renders reports in the text format. A family with no series is left out. */
export function createExposition(families: readonly Family[]): (report: Report) => Promise<Buffer> {
  const registry = new (require('prom-client/lib/registry') as typeof Registry)();
  for (const name of PROCESS_METRICS)
    (require(`prom-client/lib/metrics/${name}`) as (into: Registry) => void)(registry);
  const ofProcess = registry.getMetricsAsArray().map(({ name }) => name);

  let series: ReturnType<Family['series']> = [];
  for (const { name, help, type } of families) {
    registry.registerMetric({ name, get: () => ({ name, help, type, values: series }) } as unknown as Metric);
  }

  // Family by family, so that one family's text at most is alive on the heap.
  return async (report) => {
    const parts: Buffer[] = [];
    const add = async (name: string): Promise<unknown> =>
      parts.push(Buffer.from(`${await registry.getSingleMetricAsString(name)}\n`));
    for (const family of families) {
      series = family.series(report);
      if (series.length > 0) await add(family.name);
    }
    series = [];
    for (const name of ofProcess) await add(name);
    return Buffer.concat(parts);
  };
}
