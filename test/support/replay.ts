import { expect, onTestFinished } from 'vitest';
import { type Capture, type CaptureName, unpackCapture } from './capture.ts';
import { type ExporterOptions, startExporter } from './exporter.ts';
import { breaches, type Exposition, seriesKey } from './exposition.ts';
import { type KubeletOptions, startKubelet } from './kubelet.ts';

const STEPPED_CLOCK = new URL('./stepped-clock.js', import.meta.url).href;

// Whatever these three start ends with the test.

export function useCapture(name?: CaptureName) {
  const capture = unpackCapture(name);
  onTestFinished(() => capture.remove());
  return capture;
}

export async function useKubelet(capture: Capture, options?: KubeletOptions) {
  const kubelet = await startKubelet(capture, options);
  onTestFinished(() => kubelet.stop());
  return kubelet;
}

export async function useExporter(args: string[], options?: ExporterOptions) {
  const exporter = await startExporter(args, options);
  onTestFinished(async () => {
    await exporter.stop('SIGKILL');
  });
  return exporter;
}

/** The executable on a capture, with a clock that stands still but for `pass` and `within`. Every scrape is checked. */
export async function replay(capture: Capture, args: string[] = [], options: ExporterOptions = {}) {
  const preload = [STEPPED_CLOCK, ...(options.preload ?? [])];
  const exporter = await useExporter([`--path.rootfs=${capture.root}`, ...args], { ...options, preload });

  async function scrape() {
    const metrics = await exporter.scrape();
    expect(breaches(metrics)).toEqual([]);
    return metrics;
  }

  async function pass(seconds: number) {
    for (let second = 0; second < seconds; second++) await exporter.tell({ tick: true });
  }

  /** Lets time pass until a scrape satisfies `check`, and fails with its complaint after that many seconds. */
  async function within(seconds: number, check: (metrics: Exposition) => unknown) {
    const step = Math.ceil(seconds / 12);
    for (let passed = 0; ; passed += step) {
      const metrics = await scrape();
      try {
        await check(metrics);
        return metrics;
      } catch (error) {
        if (passed >= seconds) throw new Error(`${(error as Error).message}\n${exporter.log()}`, { cause: error });
      }
      await pass(Math.min(step, seconds - passed));
    }
  }

  return { ...exporter, scrape, pass, within };
}

/** A capture, its kubelet and the executable. */
export async function replayNode(name?: CaptureName, args: string[] = [], options?: ExporterOptions) {
  const capture = useCapture(name);
  const kubelet = await useKubelet(capture);
  return { capture, kubelet, exporter: await replay(capture, [`--kubelet.url=${kubelet.url}`, ...args], options) };
}

/** A family's values, by one of its labels. */
export function valuesBy(metrics: Exposition, family: string, label: string, labels?: Record<string, string>) {
  return Object.fromEntries(metrics.select(family, labels).map((one) => [one.labels[label], one.value]));
}

/** The values of the families that match, by series. */
export function valuesOf(metrics: Exposition, families: RegExp) {
  return Object.fromEntries(
    metrics.series.filter(({ name }) => families.test(name)).map((s) => [seriesKey(s), s.value]),
  );
}

export function failing(metrics: Exposition) {
  const collectors = metrics.select('headroom_collector_success');
  return collectors.flatMap(({ labels, value }) => (value === 0 ? labels.collector : [])).sort();
}
