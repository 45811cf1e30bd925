import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseExposition } from './exposition.ts';

export const EXECUTABLE = fileURLToPath(new URL('../../bin/headroom-exporter.js', import.meta.url));
const FAST_CLOCK = new URL('./fast-clock.js', import.meta.url).href;
const START_MILLISECONDS = 45_000;

export interface ExporterOptions {
  /** The whole environment, but for PATH. */
  env?: Record<string, string>;
  /** Makes the exporter's timers and clocks run this many times as fast. */
  speed?: number;
  /** Modules to load before it, as URLs or absolute paths. */
  preload?: string[];
  /** What to run in place of this checkout's executable under this Node.js. */
  command?: string[];
  cwd?: string;
  /** The default is `ready`. */
  until?: 'listening' | 'ready';
}

/** Starts the executable with exactly these arguments. */
export function spawnExporter(args: string[], options: ExporterOptions = {}) {
  const { speed, cwd, command: [program = '', ...first] = [process.execPath, EXECUTABLE] } = options;
  const preload = [...(speed ? [`${FAST_CLOCK}?speed=${speed}`] : []), ...(options.preload ?? [])];
  const NODE_OPTIONS = preload.map((module) => `--import=${JSON.stringify(module)}`).join(' ');
  const env = { PATH: process.env.PATH, ...(NODE_OPTIONS && { NODE_OPTIONS }), ...options.env };
  const child = spawn(program, [...first, ...args], {
    env,
    cwd,
    stdio: ['ignore', 'pipe', 'pipe', preload.length > 0 ? 'ipc' : 'ignore'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  child.on('error', (error) => (output.stderr += error.message));
  const kill = () => void child.kill('SIGKILL');
  process.setMaxListeners(0).on('exit', kill);
  const exited = new Promise<{ code: number | null; signal: string | null } & typeof output>((resolve) =>
    child.on('close', (code, signal) => {
      process.off('exit', kill);
      resolve({ code, signal, ...output });
    }),
  );
  return { child, output, exited };
}

/** Runs the executable to its end. */
export function runExporter(args: string[], options: ExporterOptions = {}) {
  return spawnExporter(args, options).exited;
}

/** Starts the real executable, on a free port of loopback unless `args` name an address. Call `stop` when done. */
export async function startExporter(args: string[] = [], options: ExporterOptions = {}) {
  const hasAddress = args.some((arg) => arg.startsWith('--web.listen-address'));
  const { child, output, exited } = spawnExporter(
    hasAddress ? args : ['--web.listen-address=127.0.0.1:0', ...args],
    options,
  );
  const log = () => output.stderr + output.stdout;
  /** The lines of the log that hold all of these. */
  const logLines = (...parts: string[]) =>
    log()
      .split('\n')
      .filter((line) => line !== '' && parts.every((part) => line.includes(part)));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };

  const deadline = performance.now() + START_MILLISECONDS;
  async function waitFor<Value>(what: string, look: () => Value | Promise<Value>) {
    for (;;) {
      const value = await look();
      if (value) return value;
      if (child.exitCode !== null || child.signalCode !== null || performance.now() > deadline) {
        await stop('SIGKILL');
        throw new Error(`the exporter never got to be ${what}:\n${log()}`);
      }
      await sleep(15);
    }
  }

  const address = await waitFor('listening', () => /listening.*address"?[=:]"?([^\s",]+)[\s",]/i.exec(log())?.[1]);
  const url = `http://${address}`;
  const get = (path: string, init?: RequestInit) => fetch(url + path, init);
  if (options.until !== 'listening') await waitFor('ready', async () => (await get('/-/ready').catch(() => {}))?.ok);

  async function body(path: string) {
    const response = await get(path);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}\n${log()}`);
    return text;
  }
  const scrape = async (path = '/metrics') => parseExposition(await body(path));
  const report = async (): Promise<any> => JSON.parse(await body('/api/v1/report'));
  /** Gives an order to a preloaded module, and waits until it is carried out. */
  async function tell(order: object) {
    child.send(order);
    const done = await Promise.race([once(child, 'message'), exited.then(() => undefined)]);
    if (!done) throw new Error(`the exporter has exited:\n${log()}`);
  }
  return { url, address, child, tell, pid: child.pid as number, exited, get, scrape, report, log, logLines, stop };
}

export type Exporter = Awaited<ReturnType<typeof startExporter>>;
