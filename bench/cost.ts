// The cost of a scrape on the test node, beside the kubelet's cAdvisor endpoint and node_exporter. See bench/cost.sh.
import { setTimeout as sleep } from 'node:timers/promises';
import { anonymousMebibytes, cpuOf, kubeletCredentials, NODE_IP, testnode } from './cost/node.ts';
import { type Answer, median, printTable, scraper, seriesIn } from './cost/scrape.ts';

const WARM_UP = 20;
const SCRAPES = 15;
const ROUNDS = 3;
const IDLE_MILLISECONDS = 20_000;
const INTERVAL_MILLISECONDS = 30_000;
const BILLED_SCRAPES = 10;
const POLLED = ['/configz', '/pods', '/stats/summary'];

interface Target {
  readonly name: string;
  readonly services: readonly [string, ...string[]];
  readonly ask: () => Promise<Answer>;
  readonly warmUp: number;
}

const credentials = kubeletCredentials();
const kubelet = (path: string, services: Target['services'] = ['kubelet']): Target => ({
  name: `kubelet ${path}`,
  services,
  ask: scraper(`https://${NODE_IP}:10250${path}`, credentials),
  warmUp: 1,
});
const exporter = (name: string, service: string, port: number, warmUp: number): Target => ({
  name,
  services: [service],
  ask: scraper(`http://${NODE_IP}:${port}/metrics`),
  warmUp,
});

const idleRates = new Map<string, number>();

async function measureIdle(services: readonly string[]): Promise<void> {
  const before = services.map((service) => cpuOf([service]));
  await sleep(IDLE_MILLISECONDS);
  for (const [index, service] of services.entries()) {
    const [start, end] = [before[index], cpuOf([service])];
    if (start) idleRates.set(service, (end.cpu - start.cpu) / (end.at - start.at));
  }
}

/** The processor time is net of what the same services use in that time when nobody asks. */
async function batch({ services, ask }: Target): Promise<{ latencies: number[]; cpu: number }> {
  const latencies: number[] = [];
  const start = cpuOf(services);
  while (latencies.length < SCRAPES) latencies.push((await ask()).milliseconds);
  const end = cpuOf(services);
  const idle = services.reduce((sum, service) => sum + (idleRates.get(service) ?? NaN), 0) * (end.at - start.at);
  return { latencies, cpu: (end.cpu - start.cpu - idle) / SCRAPES };
}

/** In rounds, so that a slow spell of the host falls on all alike. */
async function compare(targets: readonly Target[], rounds: number): Promise<{ latency: number; cpu: number }[]> {
  for (const { ask, warmUp } of targets) for (let count = 0; count < warmUp; count++) await ask();
  const batches = targets.map((): Awaited<ReturnType<typeof batch>>[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, target] of targets.entries()) batches[index]?.push(await batch(target));
  }
  return batches.map((own) => ({
    latency: median(own.flatMap(({ latencies }) => latencies)),
    cpu: median(own.map(({ cpu }) => cpu)),
  }));
}

async function requestCounts(): Promise<number[]> {
  const text = (await kubelet('/metrics').ask()).text();
  const count = (path: string): string | undefined =>
    new RegExp(`^kubelet_http_requests_total.*path="${path.split('/')[1]}".* (\\d+)$`, 'm').exec(text)?.[1];
  return POLLED.map((path) => Number(count(path)));
}

/** Five minutes of the exporter, with each request that it made priced at what one costs the kubelet and the runtime. */
async function bill(ours: Target, cadvisorCpu: number): Promise<void> {
  testnode('ssh', 'systemctl stop compatible prometheus-node-exporter');
  const prices = await compare(
    POLLED.map((path) => kubelet(path, ['kubelet', 'containerd'])),
    1,
  );
  const before = await requestCounts();
  const start = cpuOf(ours.services);
  for (let count = 0; count < BILLED_SCRAPES; count++) await Promise.all([ours.ask(), sleep(INTERVAL_MILLISECONDS)]);
  const own = cpuOf(ours.services).cpu - start.cpu;
  const polls = (await requestCounts()).map((after, index) => {
    const count = after - (before[index] ?? NaN);
    return [
      `The kubelet, for ${count} requests of ${POLLED[index]}`,
      count * Math.max(0, prices[index]?.cpu ?? NaN),
    ] as const;
  });
  printTable(
    ['Five minutes', 'CPU, ms'],
    [
      ['The exporter: scrapes, sampler and polling', own],
      ...polls,
      ['The whole bill', polls.reduce((sum, [, cpu]) => sum + cpu, own)],
      [`The kubelet, for ${BILLED_SCRAPES} scrapes of /metrics/cadvisor`, BILLED_SCRAPES * cadvisorCpu],
    ],
  );
}

const ours = exporter('headroom-exporter', 'headroom', 10072, WARM_UP);
const targets = [
  kubelet('/metrics/cadvisor'),
  exporter('node_exporter', 'prometheus-node-exporter', 9100, 1),
  ours,
  exporter('headroom-exporter --cadvisor-compatible', 'compatible', 10073, WARM_UP),
];
await measureIdle(['containerd', ...targets.map(({ services }) => services[0])]);
const results = await compare(targets, ROUNDS);
const rows = [];
for (const [index, { name, services, ask }] of targets.entries()) {
  const { latency, cpu } = results[index] ?? { latency: NaN, cpu: NaN };
  const idle = (idleRates.get(services[0]) ?? NaN) * 1000;
  rows.push([name, seriesIn((await ask()).text()), latency, cpu, idle, anonymousMebibytes(services[0])]);
}
printTable(['', 'Series', 'Latency, ms', 'CPU a scrape, ms', 'Idle, millicores', 'Anonymous memory, MiB'], rows);
if (!process.argv.includes('--no-bill')) await bill(ours, results[0]?.cpu ?? NaN);
process.exit();
