// Time and memory on this machine, with a recorded node's pods replicated. Needs Linux.
//   npm run build && npx tsx bench/host.ts [scale] [specs] [leak] [commands]
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Capture, unpackCapture } from '../test/support/capture.ts';
import { type Exporter, runExporter, startExporter } from '../test/support/exporter.ts';
import { startKubelet } from '../test/support/kubelet.ts';
import { median, printTable, scraper, seriesIn } from './cost/scrape.ts';

type Row = (string | number)[];

interface Scene {
  readonly pods: number;
  readonly specBytes?: number;
  readonly flags?: string[];
  readonly speed?: number;
}

const mebibytes = (pid: number, key: string): number =>
  Number(new RegExp(`${key}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

function cpuMilliseconds(pid: number): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, id) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10) / 1e6,
    0,
  );
}

async function onNode<Result>(
  { pods, specBytes, flags = [], speed }: Scene,
  work: (start: () => Promise<Exporter>, capture: Capture, args: string[]) => Promise<Result>,
): Promise<Result> {
  const capture = unpackCapture('v2-systemd').replicate(pods, { specBytes });
  const kubelet = await startKubelet(capture);
  const args = [`--path.rootfs=${capture.root}`, `--kubelet.url=${kubelet.url}`, ...flags];
  const started: Exporter[] = [];
  const start = async (): Promise<Exporter> => {
    const exporter = await startExporter(args, { speed });
    started.push(exporter);
    return exporter;
  };
  try {
    return await work(start, capture, args);
  } finally {
    await Promise.all(started.map((exporter) => exporter.stop()));
    await kubelet.stop();
    capture.remove();
  }
}

function scraping(name: string, scene: Scene, count: number, pauseMilliseconds = 0): Promise<Row> {
  return onNode(scene, async (start) => {
    const { url, pid } = await start();
    const ask = scraper(`${url}/metrics`);
    const series = seriesIn((await ask()).text());
    const cpu = cpuMilliseconds(pid);
    const latencies: number[] = [];
    let peak = 0;
    const watch = setInterval(() => (peak = Math.max(peak, mebibytes(pid, 'RssAnon'))), 5);
    while (latencies.length < count) {
      latencies.push((await ask()).milliseconds);
      if (pauseMilliseconds) await sleep(pauseMilliseconds);
    }
    clearInterval(watch);
    return [name, series, median(latencies), (cpuMilliseconds(pid) - cpu) / count, mebibytes(pid, 'RssAnon'), peak];
  });
}

const SCRAPING = ['Node', 'Series', 'Latency, ms', 'CPU a scrape, ms', 'Anonymous memory, MiB', 'Its peak'];

async function scale(): Promise<void> {
  printTable(SCRAPING, [
    await scraping('7 pods', { pods: 7 }, 200),
    await scraping('110 pods', { pods: 110 }, 200),
    await scraping('1,100 pods', { pods: 1100 }, 50),
    await scraping('110 pods, --cadvisor-compatible', { pods: 110, flags: ['--cadvisor-compatible'] }, 100),
  ]);
}

/** With the exporter's clock running fast, so that it fetches the pod list twenty times. */
async function specs(): Promise<void> {
  const scene = { specBytes: 30 * 1024, speed: 30 };
  printTable(SCRAPING, [
    await scraping('110 pods of 30 KiB', { pods: 110, ...scene }, 40, 1000),
    await scraping('250 pods of 30 KiB', { pods: 250, ...scene }, 40, 1000),
  ]);
}

async function leak(): Promise<void> {
  const rows = await onNode({ pods: 30, speed: 10 }, async (start, capture) => {
    const { url, pid } = await start();
    const ask = scraper(`${url}/metrics`);
    const churned: string[] = [];
    const marks: Row[] = [];
    for (let count = 1; count <= 10_000; count++) {
      await ask();
      if (count % 10 === 0 && churned.push(capture.addPod()) > 5) capture.removePod(churned.shift() ?? '');
      if (count % 2000 === 0) marks.push([count, mebibytes(pid, 'RssAnon'), readdirSync(`/proc/${pid}/fd`).length]);
    }
    return marks;
  });
  printTable(['Scrapes', 'Anonymous memory, MiB', 'Descriptors'], rows);
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < 7) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

async function succeed(args: string[]): Promise<void> {
  const { code, stderr } = await runExporter(args);
  if (code !== 0) throw new Error(stderr);
}

async function commands(): Promise<void> {
  const rows: Row[] = [];
  for (const pods of [7, 110, 1100]) {
    const row = await onNode({ pods }, async (start, capture, args) => {
      const { url } = await start();
      return [
        pods,
        await timed(() =>
          succeed(['check', `--path.rootfs=${capture.root}`, '--', '--config=/var/lib/kubelet/config.yaml']),
        ),
        await timed(() => succeed(['status', `--url=${url}`])),
        await timed(() => succeed(['status', '--web.listen-address=127.0.0.1:0', ...args])),
        await timed(scraper(`${url}/`)),
        await timed(async () => scraper(`${(await start()).url}/metrics`)()),
      ];
    });
    rows.push(row);
  }
  printTable(['Pods', '`check`', '`status`', '`status`, no exporter', 'The page', 'Start to first scrape'], rows);
}

const PARTS = { scale, specs, leak, commands };
const chosen = process.argv.slice(2);
console.log(`Node.js ${process.version}\n`);
for (const [name, part] of Object.entries(PARTS)) if (chosen.length === 0 || chosen.includes(name)) await part();
process.exit();
